#include "core/recovery/auditor.h"

#include <utility>

#include "core/recovery/planner.h"
#include "core/recovery/self_feeding.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

namespace canon {

Auditor::Auditor(Beacon& beacon, const record::Search* search,
                 std::function<mlir::LogicalResult()> write)
    : beacon_(beacon),
      search_(search),
      write_(std::move(write)),
      writes_(search != nullptr &&
              search->symptom().phase() == record::PHASE_PRINT) {}

void Auditor::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  root_ = root;
  ids_ = &ids;
  first_id_ = ids.Of(root);
  touched_.resize(ids.next() - first_id_);
  if (search_ == nullptr) return;

  // No step is to blame for what is wrong with the input already.
  root->walk([this](mlir::Operation* op) { flaws_.Examine(op); });
  if (writes_) {
    beacon_.Enter(record::PHASE_PRINT);
    if (mlir::failed(write_())) fault_ = search_->symptom();
    beacon_.Enter(record::PHASE_REWRITE);
  }
}

Verdict Auditor::BeforeAttempt(const Attempt& attempt) {
  if (!attempt.is_on_same_ir) {
    near_feedback_ = MayHoldFeedback(attempt.op) && IsNearFeedback(attempt.op);
  }
  beacon_.BeginAttempt(attempt.key, attempt.key.kind == StepKind::kPass
                                        ? Pace::kAny
                                    : near_feedback_ ? Pace::kQuick
                                                     : Pace::kUsual);
  return fault_ ? Verdict::kStop : Verdict::kProceed;
}

void Auditor::OnPassEffects(const Attempt&, const PassEffects& effects) {
  for (const OpId op : effects.modified) Touch(op);
}

void Auditor::AfterAttempt(const Attempt& attempt, bool is_step) {
  beacon_.EndAttempt(is_step);
  if (!is_step) return;
  changed_ = true;
  Touch(attempt.key.op);
  if (search_ != nullptr && IsCheckpoint(*search_, attempt.key.step)) {
    CheckAfterStep();
  }
}

void Auditor::AfterRewrite(mlir::Operation*) {
  beacon_.Enter(record::PHASE_REWRITE);
  if (changed_ && !fault_) FindFlaw();
}

void Auditor::notifyOperationModified(mlir::Operation* op) {
  Touch(ids_->Of(op));
}

void Auditor::Touch(OpId op) {
  if (op - first_id_ < touched_.size()) touched_[op - first_id_] = true;
}

void Auditor::FindFlaw() {
  root_->walk([this](mlir::Operation* op) {
    const OpId index = ids_->Find(op).value_or(ids_->next()) - first_id_;
    if (index >= touched_.size() || touched_[index]) flaw_ = flaws_.Examine(op);
    return flaw_ ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
}

void Auditor::CheckAfterStep() {
  beacon_.Enter(record::PHASE_AUDIT);
  // The verifier's warnings are for the input and the output.
  const mlir::ScopedDiagnosticHandler silence(root_->getContext(),
                                              [](mlir::Diagnostic&) {});
  FindFlaw();
  std::optional<std::string> complaint = CheckOutput(root_);
  if (!complaint && writes_ && mlir::failed(write_())) {
    complaint = search_->symptom().detail();
  }
  if (complaint) fault_ = beacon_.Here(v1::CAUSE_INVALID_IR, *complaint);
  beacon_.Enter(record::PHASE_REWRITE);
}

std::optional<std::string> Auditor::CheckOutput(mlir::Operation* root) const {
  return flaw_ ? flaw_ : Verify(root);
}

std::optional<std::string> Auditor::Verify(mlir::Operation* op) {
  std::string complaint;
  const mlir::ScopedDiagnosticHandler listener(
      op->getContext(), [&](mlir::Diagnostic& diagnostic) {
        const bool is_error =
            diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
        if (is_error && complaint.empty()) complaint = diagnostic.str();
        return mlir::success(is_error);
      });
  if (mlir::succeeded(mlir::verify(op))) return std::nullopt;
  return complaint;
}

}  // namespace canon
