#include "core/rewrite/stepper.h"

#include <algorithm>

namespace canon {

Stepper::Stepper(mlir::Operation* root, const RewriteOptions& options,
                 Numbering& numbering, llvm::ArrayRef<Observer*> observers)
    : root_(root),
      options_(options),
      numbering_(numbering),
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

bool Stepper::MakeAttempt(StepKind kind, mlir::Operation* op,
                          llvm::function_ref<bool()> change) {
  if (!Begin(kind, op)) return false;
  const bool applied = change();
  End(applied);
  return applied;
}

bool Stepper::HasStopped() {
  if (!stopped_ && numbering_.steps >= options_.stop_after_step) {
    stopped_ = Ending::kStopAfterStep;
    Notify(&Observer::OnStepLimit);
  }
  return stopped_.has_value();
}

bool Stepper::Begin(StepKind kind, mlir::Operation* op,
                    const PatternInfo* pattern) {
  if (HasStopped()) return false;
  // An op's attempts follow one another. Only a step can give its address to
  // another.
  attempt_.is_on_same_ir =
      op == attempt_.op && attempt_.key.step == numbering_.steps + 1;
  attempt_.key = {.step = numbering_.steps + 1,
                  .op = attempt_.is_on_same_ir ? attempt_.key.op : ids_.Of(op),
                  .pattern = pattern != nullptr ? pattern->index : 0,
                  .kind = kind};
  attempt_.op = op;
  attempt_.pattern = pattern;
  attempt_location_ = op->getLoc();
  first_new_id_ = ids_.next();

  Verdict verdict = Verdict::kProceed;
  for (Observer* observer : observers_) {
    verdict = std::max(verdict, observer->BeforeAttempt(attempt_));
  }
  if (verdict == Verdict::kProceed) return true;
  if (verdict == Verdict::kStop) stopped_ = Ending::kStoppedByObserver;
  for (Observer* observer : observers_) observer->OnVeto(attempt_);
  return false;
}

void Stepper::End(bool applied) {
  // Some patterns change the IR and then report failure. That is a step too.
  bool is_step = applied || touched_older_op_;
  const bool is_rewrite = BuildsOps(attempt_.key.kind);
  if (is_step && is_rewrite && !IsWatching()) AdoptOpsBuiltBesideRoot();
  while (!created_.empty()) {
    const auto [op, id] = created_.pop_back_val();
    if (ids_.Find(op) != id) continue;
    is_step = true;
    if (!IsWatching()) {
      AdoptProducersOf(op->getOperands());
      AdoptOpsBuiltInside(op);
    }
    if (is_rewrite && options_.locations == LocationPolicy::kUnfused &&
        llvm::isa<mlir::FusedLoc>(op->getLoc())) {
      op->setLoc(attempt_location_);
    }
  }
  if (is_step) ++numbering_.steps;
  if (is_step && IsWatching()) standing_steps_.push_back(numbering_.steps);
  for (Observer* observer : observers_) {
    observer->AfterAttempt(attempt_, is_step);
  }
  touched_older_op_ = false;
}

void Stepper::Cancel() {
  created_.clear();
  touched_older_op_ = false;
  End(/*applied=*/false);
}

Verdict Stepper::BeginPass(PassRun& pass) {
  if (HasStopped()) return Verdict::kStop;
  pass.number = ++passes_;
  pass.first_step = numbering_.steps + 1;
  Verdict verdict = Verdict::kProceed;
  for (Observer* observer : observers_)
    verdict = std::max(verdict, observer->BeforePass(pass));
  if (verdict == Verdict::kStop) {
    Stop();
  } else {
    pass_ = &pass;
    attempt_ = {.key = {}, .pass = pass.name};
  }
  return verdict;
}

void Stepper::EndPass() {
  Notify(&Observer::AfterPass, *std::exchange(pass_, nullptr));
  attempt_ = {};
  standing_steps_.clear();
}

void Stepper::EndLastEdit() {
  const bool has_created = llvm::any_of(created_, [this](const auto& each) {
    return ids_.Find(each.first) == each.second;
  });
  if (!has_created && !touched_older_op_) ++numbering_.idle_steps;
  End(/*applied=*/true);
}

void Stepper::RollBack(int64_t first_step,
                       llvm::ArrayRef<mlir::Operation*> restored) {
  while (!standing_steps_.empty() && standing_steps_.back() >= first_step) {
    standing_steps_.pop_back();
    ++numbering_.idle_steps;
  }
  attempt_.op = nullptr;  // The next attempt is not on the same IR.
  Notify(&Observer::OnRollback, first_step, restored);
}

void Stepper::Adopt(mlir::Operation* op) {
  created_.emplace_back(op, ids_.Of(op));
  for (Observer* observer : observers_) {
    observer->notifyOperationInserted(op, /*previous=*/{});
  }
}

// Some patterns build ops with a builder of their own, which tells no one.
void Stepper::AdoptProducersOf(mlir::ValueRange values) {
  for (const mlir::Value value : values) {
    mlir::Operation* op = value ? value.getDefiningOp() : nullptr;
    if (op != nullptr && !ids_.Find(op) && root_->isProperAncestor(op))
      Adopt(op);
  }
}

// A folder has no rewriter. One that needs an op builds it next to its own, and
// redirects uses to it unseen. The worklist must not hear of either.
void Stepper::AdoptOpsBuiltBesideRoot() {
  if (ids_.Find(attempt_.op) != attempt_.key.op) return;  // It is erased.
  llvm::SmallVector<mlir::Operation*> unknown;
  const auto collect = [&](auto next) {
    for (mlir::Operation* op = next(attempt_.op);
         op != nullptr && !ids_.Find(op); op = next(op)) {
      unknown.push_back(op);
    }
  };
  collect([](mlir::Operation* op) { return op->getPrevNode(); });
  std::ranges::reverse(unknown);
  collect([](mlir::Operation* op) { return op->getNextNode(); });

  for (mlir::Operation* op : unknown) Adopt(op);
  for (mlir::Operation* op : unknown) {
    for (mlir::Operation* user : op->getUsers()) {
      if (!ids_.Find(user)) continue;
      for (Observer* observer : observers_)
        observer->notifyOperationModified(user);
    }
  }
}

void Stepper::AdoptOpsBuiltInside(mlir::Operation* op) {
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Operation& child : region.getOps()) {
      if (!ids_.Find(&child)) Adopt(&child);
    }
  }
}

bool Stepper::NoteTouched(mlir::Operation* op) {
  const std::optional<OpId> id = ids_.Find(op);
  touched_older_op_ |= id && *id < first_new_id_;
  mlir::Operation* around = root_->getParentOp();
  reached_outside_ |=
      op == root_ || (!id && around != nullptr && around->isAncestor(op) &&
                      !root_->isAncestor(op));
  return id.has_value();
}

void Stepper::notifyOperationInserted(mlir::Operation* op,
                                      mlir::OpBuilder::InsertPoint previous) {
  if (!IsWatching()) worklist_->notifyOperationInserted(op, previous);
  if (previous.isSet() && NoteTouched(op)) {
    for (Observer* observer : observers_) {
      observer->notifyOperationInserted(op, previous);
    }
  } else if (!IsWatching() && root_->isProperAncestor(op)) {
    // An op is numbered only now, because a pattern may destroy a detached op
    // without notice. Some do that to old ops too, whose id then lingers at
    // this address.
    if (ids_.Find(op) < first_new_id_) ids_.Forget(op);
    if (!ids_.Find(op)) Adopt(op);
  }
}

void Stepper::notifyOperationModified(mlir::Operation* op) {
  if (!IsWatching()) worklist_->notifyOperationModified(op);
  if (!NoteTouched(op)) return;
  for (Observer* observer : observers_) observer->notifyOperationModified(op);
}

void Stepper::notifyOperationReplaced(mlir::Operation* op,
                                      mlir::ValueRange replacement) {
  if (!NoteTouched(op)) return;
  if (BuildsOps(attempt_.key.kind) && !IsWatching())
    AdoptProducersOf(replacement);
  for (Observer* observer : observers_) {
    observer->notifyOperationReplaced(op, replacement);
  }
}

void Stepper::notifyOperationErased(mlir::Operation* op) {
  if (!IsWatching()) worklist_->notifyOperationErased(op);
  if (!NoteTouched(op)) return;
  for (Observer* observer : observers_) observer->notifyOperationErased(op);
  ids_.Forget(op);
}

void Stepper::notifyBlockInserted(mlir::Block* block, mlir::Region* previous,
                                  mlir::Region::iterator previous_place) {
  for (Observer* observer : observers_) {
    observer->notifyBlockInserted(block, previous, previous_place);
  }
}

void Stepper::notifyMatchFailure(
    mlir::Location location,
    llvm::function_ref<void(mlir::Diagnostic&)> give_reason) {
  for (Observer* observer : observers_)
    observer->notifyMatchFailure(location, give_reason);
}

void Stepper::notifyBlockErased(mlir::Block* block) {
  for (Observer* observer : observers_) observer->notifyBlockErased(block);
}

}  // namespace canon
