// The observer that keeps a beacon up to date, and finds out whether the steps
// left sound IR: IR that verifies, with no flaw in an op that they touched.
//
// It checks at the end, and during a search at each checkpoint too. Checking
// every step would take quadratic time, and would reject passing states through
// which mlir-opt reaches a valid output.
//
// It must be the last observer, so that a crash in another counts against the
// attempt. One serves one module, and borrows its arguments. Not thread-safe.

#ifndef CANON_CORE_RECOVERY_AUDITOR_H_
#define CANON_CORE_RECOVERY_AUDITOR_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/recovery/beacon.h"
#include "core/recovery/flaws.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/observer.h"

namespace canon {

class Auditor final : public Observer {
 public:
  // `search` may be null. `write` prints the module and drops the result, for a
  // search whose symptom was in the printer.
  Auditor(Beacon& beacon, const record::Search* search,
          std::function<mlir::LogicalResult()> write);

  // Set if it stopped the rewrite at a checkpoint.
  const std::optional<record::Fault>& fault() const { return fault_; }

  // After the rewrite: whether an op that it touched has a flaw.
  bool found_flaw() const { return flaw_.has_value(); }

  // After the rewrite: what is wrong with the IR, if anything is.
  std::optional<std::string> CheckOutput(mlir::Operation* root) const;

  // The verifier's complaint about `op`, if it has one.
  static std::optional<std::string> Verify(mlir::Operation* op);

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void OnPassEffects(const Attempt& attempt,
                     const PassEffects& effects) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void AfterRewrite(mlir::Operation* root) override;
  void notifyOperationModified(mlir::Operation* op) override;

 private:
  void Touch(OpId op);
  void FindFlaw();
  void CheckAfterStep();

  Beacon& beacon_;
  const record::Search* const search_;
  const std::function<mlir::LogicalResult()> write_;
  const bool writes_;

  mlir::Operation* root_ = nullptr;
  OpIds* ids_ = nullptr;
  OpId first_id_ = 0;
  std::vector<bool> touched_;  // For the input's ops; all others are.
  bool near_feedback_ = false;
  bool changed_ = false;
  FlawFinder flaws_;
  std::optional<std::string> flaw_;
  std::optional<record::Fault> fault_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_AUDITOR_H_
