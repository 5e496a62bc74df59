#include "core/rewrite/stepper.h"

#include <algorithm>

namespace canon {

Stepper::Stepper(mlir::Operation* root, const RewriteOptions& options,
                 Numbering& numbering, Listener& worklist,
                 llvm::ArrayRef<Observer*> observers)
    : root_(root),
      options_(options),
      numbering_(numbering),
      worklist_(worklist),
      observers_(observers),
      rewriter_(root->getContext()),
      ids_(numbering.ops) {
  rewriter_.setListener(this);
  root->walk<mlir::WalkOrder::PreOrder>(
      [this](mlir::Operation* op) { ids_.Of(op); });
  for (Observer* observer : observers_) observer->BeforeRewrite(root, ids_);
}

Stepper::~Stepper() {
  for (Observer* observer : observers_) observer->AfterRewrite(root_);
  numbering_.ops = ids_.next();
}

bool Stepper::Try(StepKind kind, mlir::Operation* op,
                  llvm::function_ref<bool()> change) {
  if (!Begin(kind, op)) return false;
  const bool applied = change();
  End(applied);
  return applied;
}

bool Stepper::Begin(StepKind kind, mlir::Operation* op,
                    const PatternInfo* pattern) {
  if (stopped_) return false;
  if (numbering_.steps >= options_.stop_after_step) {
    stopped_ = Ending::kStopAfterStep;
    return false;
  }
  attempt_.key = {.step = numbering_.steps + 1,
                  .op = ids_.Of(op),
                  .pattern = pattern != nullptr ? pattern->index : 0,
                  .kind = kind};
  attempt_.op = op;
  attempt_.pattern = pattern;
  attempt_location_ = op->getLoc();

  Verdict verdict = Verdict::kProceed;
  for (Observer* observer : observers_) {
    verdict = std::max(verdict, observer->BeforeAttempt(attempt_));
  }
  if (verdict == Verdict::kStop) stopped_ = Ending::kStoppedByObserver;
  return verdict == Verdict::kProceed;
}

void Stepper::End(bool applied) {
  if (options_.locations == LocationPolicy::kUnfused) {
    for (mlir::Operation* op : created_) {
      if (llvm::isa<mlir::FusedLoc>(op->getLoc())) {
        op->setLoc(attempt_location_);
      }
    }
  }
  // Some patterns change the IR and then report failure. That is a step too.
  const bool is_step = applied || touched_older_op_ || !created_.empty();
  if (is_step) ++numbering_.steps;
  for (Observer* observer : observers_) {
    observer->AfterAttempt(attempt_, is_step);
  }
  created_.clear();
  touched_older_op_ = false;
}

void Stepper::notifyOperationInserted(mlir::Operation* op,
                                      mlir::OpBuilder::InsertPoint previous) {
  if (previous.isSet()) {
    touched_older_op_ |= !created_.contains(op);
  } else if (created_.insert(op).second) {
    // The address may be that of an op that was erased without notice.
    ids_.Forget(op);
    ids_.Of(op);
  }
  worklist_.notifyOperationInserted(op, previous);
  for (Observer* observer : observers_) {
    observer->notifyOperationInserted(op, previous);
  }
}

void Stepper::notifyOperationModified(mlir::Operation* op) {
  touched_older_op_ |= !created_.contains(op);
  worklist_.notifyOperationModified(op);
  for (Observer* observer : observers_) observer->notifyOperationModified(op);
}

void Stepper::notifyOperationReplaced(mlir::Operation* op,
                                      mlir::ValueRange replacement) {
  for (Observer* observer : observers_) {
    observer->notifyOperationReplaced(op, replacement);
  }
}

void Stepper::notifyOperationErased(mlir::Operation* op) {
  touched_older_op_ |= !created_.erase(op);
  worklist_.notifyOperationErased(op);
  for (Observer* observer : observers_) observer->notifyOperationErased(op);
  ids_.Forget(op);
}

void Stepper::notifyBlockInserted(mlir::Block* block, mlir::Region* previous,
                                  mlir::Region::iterator previous_place) {
  for (Observer* observer : observers_) {
    observer->notifyBlockInserted(block, previous, previous_place);
  }
}

void Stepper::notifyBlockErased(mlir::Block* block) {
  for (Observer* observer : observers_) observer->notifyBlockErased(block);
}

}  // namespace canon
