// Our only use of the transform dialect, which a compiler need not link.

#ifndef CANON_CORE_PASSES_TRANSFORM_LIBRARY_H_
#define CANON_CORE_PASSES_TRANSFORM_LIBRARY_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace canon {

// Puts `script` where the transform interpreter of its context looks for its
// library. Errors are reported to that context.
mlir::LogicalResult AddToTransformLibrary(
    mlir::OwningOpRef<mlir::ModuleOp>&& script);

}  // namespace canon

#endif  // CANON_CORE_PASSES_TRANSFORM_LIBRARY_H_
