// The seam through which every change to the IR passes.
//
// The engine announces each attempt before it runs, since a crash or hang
// happens inside one that never returns. An attempt that changes the IR is a
// step. Between the two calls the observer hears of each change through
// RewriterBase::Listener. It hears of a new op once that is in the module, and
// of ops built inside a new op at the end of the attempt. A few patterns
// destroy ops without notice, so from one attempt to the next keep ids, not
// pointers.
//
// Inside a pass that is not ours, core/passes/watcher.h makes the same calls
// for MLIR's drivers.
//
// All calls come from the thread that runs the rewrite.

#ifndef CANON_CORE_REWRITE_OBSERVER_H_
#define CANON_CORE_REWRITE_OBSERVER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/patterns/pattern_info.h"
#include "core/rewrite/attempt_key.h"
#include "core/rewrite/op_ids.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir {
class FrozenRewritePatternSet;
}  // namespace mlir

namespace canon {

// This is one run of a pipeline's pass on one op.
struct PassRun {
  uint32_t number = 0;  // It counts from 1 in each module.
  std::string name;
  mlir::Operation* op = nullptr;
  // This counts the earlier passes of this name that run on such ops.
  uint32_t occurrence = 0;
  int64_t first_step = 0;
  bool is_ours = false;  // It is a canonicalize that runs on our engine.
  bool may_read_locations = false;
  // This runs the same pass on other IR, unobserved and in silence.
  std::function<void(mlir::Operation*)> run_on_copy = nullptr;
};

using DescribePattern =
    llvm::function_ref<const PatternInfo&(const mlir::Pattern&)>;

struct Attempt {
  AttemptKey key;
  int64_t iteration = 0;  // It counts from 1.
  // It may dangle by AfterAttempt, since a step can erase it.
  mlir::Operation* op = nullptr;
  const PatternInfo* pattern = nullptr;  // It is set for kPattern and kPass.
  // This says whether the attempt before it was on this op too, and was no
  // step.
  bool is_on_same_ir = false;
  // This is the pass's name, as in v1::Step. It is empty without a pipeline.
  llvm::StringRef pass = {};
  // Until a conversion commits, the IR holds both its old and its new ops.
  bool is_uncommitted = false;
};

// These are ordered by strength, and the strongest of the observers' verdicts
// wins.
enum class Verdict : uint8_t {
  kProceed,
  kSkip,  // Go on as if the attempt had found nothing to do.
  kStop,  // End the rewrite, leaving the IR as the last step left it.
};

class Observer : public mlir::RewriterBase::Listener {
 public:
  // `ids` numbers the ops under `root` and stays valid until AfterRewrite.
  virtual void BeforeRewrite(mlir::Operation* root, OpIds& ids) {}

  // These surround each pass of a pipeline. A pass that is skipped fails.
  virtual Verdict BeforePass(const PassRun& pass) { return Verdict::kProceed; }
  virtual void AfterPass(const PassRun& pass) {}

  // The pass of the last step has failed. It could not legalize `op`, if given.
  virtual void OnPassFailure(std::optional<OpId> op) {}

  // A driver is about to run with these patterns.
  virtual void OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                          DescribePattern describe, llvm::StringRef pass) {}

  // The options rule out `pattern` on `op`, or its folder if that is null.
  virtual void OnFiltered(mlir::Operation* op, const PatternInfo* pattern,
                          llvm::StringRef pass) {}

  virtual Verdict BeforeAttempt(const Attempt& attempt) {
    return Verdict::kProceed;
  }

  // Follows an attempt that did not run because of a verdict.
  virtual void OnVeto(const Attempt& attempt) {}

  // The folder's results did not fit its op, and are left out.
  virtual void OnRefusedFold(const Attempt& attempt, const std::string& why) {}

  // The folder succeeded, but no driver applies its results. They go to code of
  // the pass's own, such as an analysis, so the attempt is no step.
  virtual void OnEvaluatedFold() {}

  // A pass changed more of `op` than its operands, or gave it a new location.
  virtual void OnEditedInPlace(mlir::Operation* op, bool has_new_content) {}

  // A new op is a clone of the op `original`.
  virtual void OnCopy(OpId copy, OpId original) {}

  // The users of an op that a pass erased now use `replacement`.
  virtual void OnInferredReplacement(OpId replaced, OpId replacement) {}

  // The steps from `first_step` on are undone. The ops in `restored`, which
  // they had erased, have their ids again.
  virtual void OnRollback(int64_t first_step,
                          llvm::ArrayRef<mlir::Operation*> restored) {}

  // The pattern of `step` was rolled back, as it created an illegal op.
  virtual void OnIllegalResult(int64_t step, mlir::OperationName op) {}

  // The run has taken as many steps as it may.
  virtual void OnStepLimit() {}

  // Follows every attempt that ran.
  virtual void AfterAttempt(const Attempt& attempt, bool is_step) {}

  virtual void AfterRewrite(mlir::Operation* root) {}
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OBSERVER_H_
