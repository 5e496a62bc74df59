// Evaluates affine expressions, for the dialects that use them.

#ifndef CANON_CORE_CHECK_SEMANTICS_AFFINE_H_
#define CANON_CORE_CHECK_SEMANTICS_AFFINE_H_

#include "core/check/instruction.h"
#include "mlir/IR/AffineMap.h"

namespace canon::check {

// `point` has the map's dimensions, and the map has no symbols.
Shape Apply(Machine& machine, mlir::AffineMap map, Index point);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SEMANTICS_AFFINE_H_
