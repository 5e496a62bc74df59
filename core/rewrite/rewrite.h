// The greedy rewrite engine: folds ops and applies patterns until nothing
// changes, in the order that gives mlir-opt's output.

#ifndef CANON_CORE_REWRITE_REWRITE_H_
#define CANON_CORE_REWRITE_REWRITE_H_

#include <cstdint>

#include "core/patterns/pattern_set.h"
#include "core/rewrite/observer.h"
#include "core/rewrite/options.h"
#include "core/rewrite/progress.h"
#include "core/rewrite/stepper.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

struct RewriteResult {
  Ending ending = Ending::kConverged;
  int64_t iterations = 0;
  // The last allowed iteration still rewrote something. This is what mlir-opt's
  // test-convergence tests; a limit of 0 ends a run without it.
  bool ran_out_of_iterations = false;
  // The last iteration took no step, not even one that moves a constant.
  bool is_settled = false;
};

// Rewrites the ops nested in `root`, which must verify and be isolated from
// above. `patterns` must belong to its context.
RewriteResult Rewrite(mlir::Operation* root, PatternSet& patterns,
                      const RewriteOptions& options, Numbering& numbering,
                      llvm::ArrayRef<Observer*> observers = {});

// Does the same as one part of the work on a module. `root` is the stepper's
// root or lies in it, and the stepper's options say when to stop.
RewriteResult Rewrite(Stepper& stepper, mlir::Operation* root,
                      PatternSet& patterns, const RewriteOptions& options);

// Runs one iteration of that, and returns whether another is needed.
bool Iterate(Stepper& stepper, mlir::Operation* root, PatternSet& patterns,
             const RewriteOptions& options, int64_t iteration);

}  // namespace canon

#endif  // CANON_CORE_REWRITE_REWRITE_H_
