// MLIR prints `d0 + (d1 + d2)` as `d0 + d1 + d2`. So two affine maps or sets
// can have one text, and still get an alias each.

#ifndef CANON_CORE_GROUPS_AFFINE_STRUCTURES_H_
#define CANON_CORE_GROUPS_AFFINE_STRUCTURES_H_

#include "core/groups/group.pb.h"
#include "mlir/IR/Operation.h"

namespace canon {

// Sets the structure of each such alias of `output`, which is `root` as text.
// Returns false if an alias's text does not tell which structure it has.
bool AddAffineStructures(mlir::Operation* root, record::GroupOutput& output);

}  // namespace canon

#endif  // CANON_CORE_GROUPS_AFFINE_STRUCTURES_H_
