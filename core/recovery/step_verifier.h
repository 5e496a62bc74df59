// The observer that finds out whether the steps left valid IR: IR that
// verifies, with no invalid type or attribute in an op that they touched.
//
// It looks at types and attributes when the rewrite ends. During a search it
// also runs MLIR's verifier, at each checkpoint. Checking every step would take
// quadratic time, and would reject the passing states through which mlir-opt
// reaches a valid output.
//
// In the middle of a conversion, or of a pass's own edits, the IR need not be
// valid. A checkpoint there is deferred, and if it then fails the pass as a
// whole is to blame.
//
// It must come after the ProgressObserver. It serves one module, borrows its
// arguments, and is not thread-safe.

#ifndef CANON_CORE_RECOVERY_STEP_VERIFIER_H_
#define CANON_CORE_RECOVERY_STEP_VERIFIER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/recovery/invalid_elements.h"
#include "core/recovery/plan.pb.h"
#include "core/recovery/progress_marker.h"
#include "core/rewrite/observer.h"

namespace canon {

// Returns the first error of MLIR's verifier for `op`, if it has one.
std::optional<std::string> FindVerifierError(mlir::Operation* op);

class StepVerifier final : public Observer {
 public:
  // `search` may be null. `write` prints the module and drops the result, for a
  // search whose symptom was in the printer.
  StepVerifier(ProgressMarker& progress, const record::Search* search,
               std::function<mlir::LogicalResult()> write);

  // This is set if it stopped the rewrite at a checkpoint.
  const std::optional<record::Fault>& fault() const { return fault_; }

  // After the rewrite, this says what is wrong with a type or attribute.
  const std::optional<std::string>& invalid_element() const {
    return invalid_element_;
  }

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt&) override {
    return fault_ ? Verdict::kStop : Verdict::kProceed;
  }
  void OnVeto(const Attempt&) override {
    if (fault_) progress_.Enter(record::PHASE_AUDIT);
  }
  Verdict BeforePass(const PassRun& pass) override;
  void AfterPass(const PassRun& pass) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void AfterRewrite(mlir::Operation* root) override;
  void notifyOperationModified(mlir::Operation* op) override;

 private:
  void Touch(OpId op);
  void FindInvalidElement();
  void Check(const AttemptKey& culprit);

  ProgressMarker& progress_;
  const record::Search* const search_;
  const std::function<mlir::LogicalResult()> write_;
  const bool writes_;
  mlir::Operation* root_ = nullptr;
  OpIds* ids_ = nullptr;
  OpId first_id_ = 0;
  // It has a bit for each op of the input. New ops always count as touched.
  std::vector<bool> touched_;
  bool changed_ = false;
  uint32_t pass_ = 0;
  bool pass_has_edited_ = false;
  // This checkpoint came while the IR did not have to be valid.
  std::optional<int64_t> deferred_step_;
  InvalidElementFinder finder_;
  std::optional<std::string> invalid_element_;
  std::optional<record::Fault> fault_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_STEP_VERIFIER_H_
