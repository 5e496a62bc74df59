// Applies an op's folder.

#ifndef CANON_CORE_REWRITE_FOLD_H_
#define CANON_CORE_REWRITE_FOLD_H_

#include <string>

#include "mlir/IR/PatternMatch.h"

namespace canon {

struct FoldResult {
  // The op was replaced, or changed in place and reported as modified.
  bool folded = false;
  // This is set if the folder's results do not fit the op, and were left out.
  std::string refusal = {};
};

// Folds `op` once. Libraries built without assertions accept a result of the
// wrong type and corrupt the IR, so this checks for itself.
FoldResult Fold(mlir::Operation* op, mlir::RewriterBase& rewriter);

}  // namespace canon

#endif  // CANON_CORE_REWRITE_FOLD_H_
