// The greedy rewrite engine: folds ops and applies patterns until nothing
// changes, in the order that gives mlir-opt's output.

#ifndef CANON_CORE_REWRITE_REWRITE_H_
#define CANON_CORE_REWRITE_REWRITE_H_

#include <cstdint>

#include "core/patterns/pattern_set.h"
#include "core/rewrite/observer.h"
#include "core/rewrite/options.h"
#include "core/rewrite/progress.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

struct RewriteResult {
  Ending ending = Ending::kConverged;
  int64_t iterations = 0;
  // The last allowed iteration still rewrote something. This is what mlir-opt's
  // test-convergence tests; a limit of 0 ends a run without it.
  bool ran_out_of_iterations = false;
};

// Rewrites the ops nested in `root`, which must verify and be isolated from
// above. `patterns` must belong to its context.
RewriteResult Rewrite(mlir::Operation* root, PatternSet& patterns,
                      const RewriteOptions& options, Numbering& numbering,
                      llvm::ArrayRef<Observer*> observers = {});

}  // namespace canon

#endif  // CANON_CORE_REWRITE_REWRITE_H_
