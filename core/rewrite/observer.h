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
// All calls come from the thread that runs the rewrite.

#ifndef CANON_CORE_REWRITE_OBSERVER_H_
#define CANON_CORE_REWRITE_OBSERVER_H_

#include <cstdint>
#include <string>

#include "core/patterns/pattern_info.h"
#include "core/rewrite/attempt_key.h"
#include "core/rewrite/op_ids.h"
#include "core/rewrite/pass_effects.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

struct Attempt {
  AttemptKey key;
  int64_t iteration = 0;  // It counts from 1.
  // It may dangle by AfterAttempt, since a step can erase it.
  mlir::Operation* op = nullptr;
  const PatternInfo* pattern = nullptr;  // It is set for kPattern and kPass.
  // This says whether the attempt before it was on this op too, and was no
  // step.
  bool is_on_same_ir = false;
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

  virtual Verdict BeforeAttempt(const Attempt& attempt) {
    return Verdict::kProceed;
  }

  // Follows an attempt that did not run because of a verdict.
  virtual void OnVeto(const Attempt& attempt) {}

  // The folder's results did not fit its op, and are left out.
  virtual void OnRefusedFold(const Attempt& attempt, const std::string& why) {}

  // Stands for all the notifications of a kPass, whose ops are gone by now.
  virtual void OnPassEffects(const Attempt& attempt,
                             const PassEffects& effects) {}

  // Follows every attempt that ran.
  virtual void AfterAttempt(const Attempt& attempt, bool is_step) {}

  virtual void AfterRewrite(mlir::Operation* root) {}
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OBSERVER_H_
