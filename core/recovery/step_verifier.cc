#include "core/recovery/step_verifier.h"

#include <utility>

#include "core/recovery/planner.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

namespace canon {

StepVerifier::StepVerifier(ProgressMarker& progress,
                           const record::Search* search,
                           std::function<mlir::LogicalResult()> write)
    : progress_(progress),
      search_(search),
      write_(std::move(write)),
      writes_(search != nullptr &&
              search->symptom().phase() == record::PHASE_PRINT) {}

void StepVerifier::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  root_ = root;
  ids_ = &ids;
  first_id_ = ids.Of(root);
  touched_.resize(ids.next() - first_id_);
  if (search_ == nullptr) return;

  // No step is to blame for what is wrong with the input already.
  root->walk([this](mlir::Operation* op) { finder_.Examine(op); });
  if (writes_) {
    progress_.Enter(record::PHASE_PRINT);
    if (mlir::failed(write_())) fault_ = search_->symptom();
    progress_.Enter(record::PHASE_REWRITE);
  }
}

Verdict StepVerifier::BeforePass(const PassRun& pass) {
  pass_ = pass.number;
  pass_has_edited_ = false;
  // The search begins here, so what is wrong already is no step's fault in it.
  if (search_ != nullptr && search_->symptom().pass() == pass_) {
    root_->walk([this](mlir::Operation* op) { finder_.Examine(op); });
  }
  return fault_ ? Verdict::kStop : Verdict::kProceed;
}

void StepVerifier::AfterPass(const PassRun&) {
  if (fault_) return progress_.Enter(record::PHASE_AUDIT);
  if (deferred_step_)
    Check({.step = *deferred_step_, .pattern = pass_, .kind = StepKind::kPass});
}

void StepVerifier::AfterAttempt(const Attempt& attempt, bool is_step) {
  if (!is_step) return;
  changed_ = true;
  Touch(attempt.key.op);
  if (search_ == nullptr) return;
  pass_has_edited_ |= IsPassEdit(attempt.key.kind);
  if (!deferred_step_ && !IsCheckpoint(*search_, attempt.key.step)) return;
  // Once a pass is known to end badly, it is worth looking inside it.
  if (attempt.is_uncommitted ||
      (pass_has_edited_ && search_->symptom().pass() != pass_)) {
    deferred_step_ = deferred_step_.value_or(attempt.key.step);
    // A type or attribute is invalid even in IR that is halfway converted.
    if (search_->symptom().is_invalid_element() &&
        IsCheckpoint(*search_, attempt.key.step)) {
      FindInvalidElement();
      if (invalid_element_) Check(attempt.key);
    }
  } else if (deferred_step_) {
    Check({.step = *deferred_step_, .pattern = pass_, .kind = StepKind::kPass});
  } else {
    Check(attempt.key);
  }
}

void StepVerifier::AfterRewrite(mlir::Operation*) {
  if (changed_ && !fault_) FindInvalidElement();
}

void StepVerifier::notifyOperationModified(mlir::Operation* op) {
  Touch(ids_->Of(op));
}

void StepVerifier::Touch(OpId op) {
  if (op - first_id_ < touched_.size()) touched_[op - first_id_] = true;
}

void StepVerifier::FindInvalidElement() {
  root_->walk([this](mlir::Operation* op) {
    const OpId index = ids_->Find(op).value_or(ids_->next()) - first_id_;
    if (index >= touched_.size() || touched_[index])
      invalid_element_ = finder_.Examine(op);
    return invalid_element_ ? mlir::WalkResult::interrupt()
                            : mlir::WalkResult::advance();
  });
}

void StepVerifier::Check(const AttemptKey& culprit) {
  deferred_step_.reset();
  progress_.BeginAudit(culprit);
  // The verifier's warnings are for the input and the output.
  const mlir::ScopedDiagnosticHandler silence(root_->getContext(),
                                              [](mlir::Diagnostic&) {});
  if (!invalid_element_) FindInvalidElement();
  std::optional<std::string> error =
      invalid_element_ ? invalid_element_ : FindVerifierError(root_);
  if (!error && writes_ && mlir::failed(write_())) {
    error = search_->symptom().detail();
  }
  // After a fault the phase stays, since a pass that is under way may yet crash
  // over the same IR.
  if (error) {
    fault_ = progress_.Here(v1::CAUSE_INVALID_IR, *error);
  } else {
    progress_.Resume();
  }
}

std::optional<std::string> FindVerifierError(mlir::Operation* op) {
  std::string error;
  const mlir::ScopedDiagnosticHandler listener(
      op->getContext(), [&](mlir::Diagnostic& diagnostic) {
        const bool is_error =
            diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
        if (is_error && error.empty()) error = diagnostic.str();
        return mlir::success(is_error);
      });
  if (mlir::succeeded(mlir::verify(op))) return std::nullopt;
  return error;
}

}  // namespace canon
