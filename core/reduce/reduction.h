// Makes a module smaller, for `canon reduce`.
//
// The edits know only MLIR's traits and interfaces, so they serve any dialect.

#ifndef CANON_CORE_REDUCE_REDUCTION_H_
#define CANON_CORE_REDUCE_REDUCTION_H_

#include "canon/v1/reduction.pb.h"
#include "mlir/IR/BuiltinOps.h"

namespace canon {

// The module must verify before, and may not afterwards.
v1::ReductionResult ApplyReduction(const v1::Reduction& reduction,
                                   mlir::ModuleOp module);

}  // namespace canon

#endif  // CANON_CORE_REDUCE_REDUCTION_H_
