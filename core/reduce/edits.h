// The edits of each kind. They are listed in the order of the text, and any run
// of them may be applied, the last first.

#ifndef CANON_CORE_REDUCE_EDITS_H_
#define CANON_CORE_REDUCE_EDITS_H_

#include <functional>
#include <vector>

#include "core/reduce/surgeon.h"

namespace canon {

using Edits = std::vector<std::function<void()>>;

Edits EraseOps(mlir::Operation* root, Surgeon& surgeon);
Edits EraseBodies(mlir::Operation* root, Surgeon& surgeon);
Edits BypassOps(mlir::Operation* root, Surgeon& surgeon);
Edits InlineRegions(mlir::Operation* root, Surgeon& surgeon);
Edits FollowBranches(mlir::Operation* root, Surgeon& surgeon);
Edits EraseResults(mlir::Operation* root, Surgeon& surgeon);
Edits EraseArguments(mlir::Operation* root, Surgeon& surgeon);

// Erases all ops that are more than `distance` uses away from those on `line`.
void Focus(mlir::Operation* root, int line, int distance, Surgeon& surgeon);

// These take out what a user may not want to publish.
Edits EraseAttributes(mlir::Operation* root);
Edits WeightsToSplats(mlir::Operation* root);
Edits WeightsToFiller(mlir::Operation* root);
Edits RenameSymbols(mlir::Operation* root);
Edits EmptyStrings(mlir::Operation* root);

}  // namespace canon

#endif  // CANON_CORE_REDUCE_EDITS_H_
