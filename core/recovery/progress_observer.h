// The observer that writes each attempt and its time limit to a progress
// marker.
//
// A crash in an earlier observer's AfterAttempt counts against the attempt. It
// borrows its arguments, and is not thread-safe.

#ifndef CANON_CORE_RECOVERY_PROGRESS_OBSERVER_H_
#define CANON_CORE_RECOVERY_PROGRESS_OBSERVER_H_

#include "core/recovery/progress_marker.h"
#include "core/recovery/self_feeding.h"
#include "core/recovery/skip_list.h"
#include "core/rewrite/observer.h"

namespace canon {

class ProgressObserver final : public Observer {
 public:
  ProgressObserver(ProgressMarker& progress, const SkipList& skip_list)
      : progress_(progress), skip_list_(skip_list) {}

  Verdict BeforePass(const PassRun& pass) override {
    progress_.SetPass({.step = pass.first_step,
                       .pattern = pass.number,
                       .kind = StepKind::kPass},
                      pass.name);
    if (!pass.is_ours) {
      pass_limit_ = {TimeoutClass::kUsual, TimeScaleForPass(pass.op)};
      progress_.EnterPass(pass_limit_);
    }
    return Verdict::kProceed;
  }

  void AfterPass(const PassRun&) override { progress_.LeavePass(); }

  void AfterRewrite(mlir::Operation*) override { progress_.SetPass({}, ""); }

  Verdict BeforeAttempt(const Attempt& attempt) override {
    progress_.BeginAttempt(attempt.key, LimitFor(attempt));
    return Verdict::kProceed;
  }

  void OnVeto(const Attempt&) override {
    progress_.EndAttempt(/*is_step=*/false);
  }

  void AfterAttempt(const Attempt&, bool is_step) override {
    progress_.EndAttempt(is_step);
  }

 private:
  TimeLimit LimitFor(const Attempt& attempt) {
    if (IsPassEdit(attempt.key.kind)) return pass_limit_;
    mlir::Operation* op = attempt.op;
    if (!attempt.is_on_same_ir) {
      is_near_feedback_ = MayHoldFeedback(op) && IsNearFeedback(op);
      scale_ = HasManyValues(op) ? TimeScaleFor(op) : 1;
    }
    // The steps on a whole module may rightly take any time.
    if (attempt.key.kind >= StepKind::kUnreachableBlocks) return {};
    return {is_near_feedback_ ? TimeoutClass::kShort : TimeoutClass::kUsual,
            skip_list_.IsKnownSlow(attempt) ? TimeScaleFor(op) : scale_};
  }

  ProgressMarker& progress_;
  const SkipList& skip_list_;
  TimeLimit pass_limit_;
  // These describe the op of the last attempt.
  bool is_near_feedback_ = false;
  uint32_t scale_ = 1;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PROGRESS_OBSERVER_H_
