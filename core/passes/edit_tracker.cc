#include "core/passes/edit_tracker.h"

#include "core/compat/conversion.h"
#include "core/hooks/hooks.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

namespace canon {
namespace {

bool VerifiesSilently(mlir::Operation* op) {
  const mlir::ScopedDiagnosticHandler silence(op->getContext(),
                                              [](mlir::Diagnostic&) {});
  return mlir::succeeded(mlir::verify(op));
}

}  // namespace

EditTracker::EditTracker(Stepper& stepper, const PassRun& pass)
    : stepper_(stepper),
      ids_(stepper.ids()),
      pass_(pass),
      pass_info_{.index = pass.number,
                 .name = pass.name,
                 .full_name = "",
                 .labels = {},
                 .dialect = ""},
      diff_(pass.op, ids_) {
  if (stepper.options().stop_after_step != kNoLimit) TakeSnapshot();
}

void EditTracker::Flush() {
  if (open_ == Open::kNothing && !new_ops_.empty()) OpenEdit();
  if (open_ != Open::kNothing) End(/*applied=*/false);
}

bool EditTracker::Prepare(mlir::Operation* op) {
  if (const auto erased = erased_.find(op); erased != erased_.end()) {
    if (erased->second.is_folded) {
      // The constants of that fold could not be legalized.
      if (kUndoneFoldLeavesConstants)
        ForgetOpsBefore(op, erased->second.first_new_id);
      RollBack(erased->second.step);
    } else {
      new_ops_.Add({op, erased->second.id});
      erased_.erase(erased);
    }
  }
  Flush();
  if (!stopped_ && !ids_.Find(op) && stepper_.root()->isAncestor(op)) {
    detached_.MoveTo(new_ops_);
    if (new_ops_.Find(op) == nullptr) new_ops_.Add({op});
    Flush();
  }
  return !stopped_ && ids_.Find(op);
}

bool EditTracker::Begin(StepKind kind, mlir::Operation* op,
                        const PatternInfo* pattern) {
  if (stopped_) return false;
  const ScopedHooks none(nullptr);
  kind_ = kind;
  first_new_id_ = ids_.next();
  if (stepper_.Begin(kind, op, pattern)) {
    open_ = IsPassEdit(kind) ? Open::kEdit : Open::kAttempt;
    return true;
  }
  stopped_ = stepper_.stopped().has_value();
  return false;
}

bool EditTracker::OpenEdit() {
  return open_ != Open::kNothing ||
         Begin(conversion_start_ ? StepKind::kCommit : StepKind::kPass,
               pass_.op, &pass_info_);
}

void EditTracker::End(bool applied) {
  AdoptNewOps();
  new_ops_.MoveTo(detached_);
  for (mlir::Operation* op : std::exchange(doomed_, {})) {
    if (!ids_.Find(op)) continue;
    op->walk([this](mlir::Operation* each) {
      const std::optional<OpId> id = ids_.Find(each);
      if (!id) return;
      erased_[each] = {*id, stepper_.steps() + 1, kind_ == StepKind::kFold,
                       first_new_id_};
      erasure_order_.push_back(each);
    });
    RecordErasure(op);
  }
  Close([&] { stepper_.End(applied); });
}

void EditTracker::Cancel() {
  doomed_.clear();
  Close([this] { stepper_.Cancel(); });
}

void EditTracker::Close(llvm::function_ref<void()> end) {
  // The observers may run MLIR's verifier and printer, which are not the pass.
  const ScopedHooks none(nullptr);
  const int64_t before = stepper_.steps();
  end();
  open_ = Open::kNothing;
  awaited_ = nullptr;
  if (stepper_.steps() == before) return;
  has_edits_ |= IsPassEdit(kind_);
  CheckForStop();
}

void EditTracker::AdoptNewOps() {
  new_ops_.TakeIf([this](const NewOps::Entry& entry) {
    if (!stepper_.root()->isAncestor(entry.op)) return false;
    stepper_.Adopt(entry.op);
    if (entry.original)
      stepper_.Notify(&Observer::OnCopy, ids_.Of(entry.op), *entry.original);
    return true;
  });
}

// These ops are as good as gone, so no later step is to mention them.
void EditTracker::ForgetOpsBefore(mlir::Operation* op, OpId first_new_id) {
  while ((op = op->getPrevNode()) != nullptr &&
         (new_ops_.Find(op) != nullptr || ids_.Find(op) >= first_new_id)) {
    new_ops_.Remove(op);
    ids_.Forget(op);
  }
}

void EditTracker::AwaitErasure(mlir::Operation* op) {
  open_ = Open::kUntilErasure;
  awaited_ = op;
  awaited_users_.assign(op->user_begin(), op->user_end());
  awaited_uses_.clear();
  for (const mlir::Value result : op->getResults()) {
    if (!result.use_empty())
      awaited_uses_.emplace_back(result.use_begin()->getOwner(),
                                 result.use_begin()->getOperandNumber());
  }
}

void EditTracker::RecordReplacementByUses(mlir::Operation* op) {
  if (kind_ == StepKind::kDeadOp) return;
  llvm::SmallVector<mlir::Value> values;
  for (const auto [user, operand] : awaited_uses_) {
    if (user != op && ids_.Find(user))
      values.push_back(user->getOperand(operand));
  }
  OnReplace(op, values);
  for (mlir::Operation* user : awaited_users_) {
    if (user != op && ids_.Find(user)) OnModify(user);
  }
}

void EditTracker::OnCreate(mlir::Operation* op) {
  if (stopped_) return;
  // Our engine does not hear of every op that a pattern destroys.
  ids_.Forget(op);
  new_ops_.Add({op});
}

void EditTracker::OnClone(mlir::Operation* original, mlir::Operation* copy) {
  NewOps::Entry* entry = new_ops_.Find(copy);
  if (entry == nullptr) return;
  entry->original = ids_.Find(original);
  for (NewOps* ops : {&new_ops_, &detached_}) {
    if (const NewOps::Entry* older = ops->Find(original))
      entry->original = older->original;
  }
}

void EditTracker::OnModify(mlir::Operation* op) {
  if (const std::optional<OpId> id = ids_.Find(op)) modified_.insert(*id);
  stepper_.notifyOperationModified(op);
}

void EditTracker::OnReplace(mlir::Operation* op, mlir::ValueRange values) {
  if (!ids_.Find(op)) return;
  AdoptNewOps();
  stepper_.notifyOperationReplaced(op, values);
}

void EditTracker::RecordErasure(mlir::Operation* op) {
  op->walk([this](mlir::Operation* each) {
    const std::optional<OpId> id = ids_.Find(each);
    if (id && kind_ == StepKind::kPass) erased_by_hand_.insert(*id);
    if (id) stepper_.notifyOperationErased(each);
  });
}

void EditTracker::Destroy(mlir::Operation* op, llvm::function_ref<void()> run) {
  // These are still looked at after a stop, so they must never dangle.
  new_ops_.Remove(op);
  detached_.Remove(op);
  erased_.erase(op);
  if (stopped_) return run();
  const bool is_awaited = op == awaited_;
  if (is_awaited) RecordReplacementByUses(op);
  if (ids_.Find(op) && OpenEdit()) RecordErasure(op);
  run();
  if (is_awaited) End(/*applied=*/true);
}

void EditTracker::BeginConversion() {
  Flush();
  const ScopedHooks none(nullptr);
  if (snapshot_ && !stopped_ && snapshot_step_ < stepper_.steps() &&
      VerifiesSilently(pass_.op))
    TakeSnapshot();
  conversion_start_ = stepper_.steps() + 1;
  stepper_.set_uncommitted(true);
}

void EditTracker::EndConversion(bool has_committed) {
  const int64_t first_step = conversion_start_.value_or(0);
  if (!has_committed) RollBack(first_step);
  // An op that is still there was not erased after all, by a rollback that took
  // place inside a pattern.
  for (mlir::Operation* op : std::exchange(erasure_order_, {})) {
    if (const auto erased = erased_.find(op); erased != erased_.end()) {
      new_ops_.Add({op, erased->second.id});
      erased_.erase(erased);
    }
  }
  new_ops_.SortByPosition(stepper_.root());
  stepper_.set_uncommitted(false);
  const bool takes_step =
      has_committed && stepper_.steps() >= first_step && OpenEdit();
  conversion_start_.reset();
  if (takes_step) {
    End(/*applied=*/true);
  } else {
    Flush();
  }
}

void EditTracker::RollBack(int64_t first_step) {
  if (stopped_) return;
  // The open edit has seen only the rollback itself.
  if (open_ != Open::kNothing) Cancel();
  std::vector<mlir::Operation*> restored;
  for (; !erasure_order_.empty(); erasure_order_.pop_back()) {
    const auto erased = erased_.find(erasure_order_.back());
    if (erased == erased_.end()) continue;
    if (erased->second.step < first_step) break;
    ids_.Assign(erased->first, erased->second.id);
    restored.push_back(erased->first);
    erased_.erase(erased);
  }
  const ScopedHooks none(nullptr);
  stepper_.RollBack(first_step, restored);
}

void EditTracker::TakeSnapshot() {
  snapshot_.emplace(pass_.op, ids_);
  snapshot_step_ = stepper_.steps();
}

void EditTracker::CheckForStop() {
  if (stepper_.steps() < stepper_.options().stop_after_step) return;
  stopped_ = true;
  // Halfway through its own work, a pass has nothing to show.
  if (conversion_start_ || (has_edits_ && !VerifiesSilently(pass_.op))) {
    stepper_.RollBack(snapshot_step_ + 1, /*restored=*/{});
  } else {
    TakeSnapshot();
  }
}

void EditTracker::Finish() {
  if (open_ == Open::kUntilErasure) Flush();
  // This asks the stepper even after a stop, so that it knows of the stop too.
  stopped_ = false;
  if (!OpenEdit()) {
    if (snapshot_) snapshot_->Restore();
    return;
  }
  detached_.MoveTo(new_ops_);
  new_ops_.SortByPosition(stepper_.root());
  AdoptNewOps();
  pass_.op->walk<mlir::WalkOrder::PreOrder>([this](mlir::Operation* op) {
    if (!ids_.Find(op)) stepper_.Adopt(op);
  });
  PassIrDiff::Result found = diff_.Compare(erased_by_hand_);
  for (mlir::Operation* op : found.removed) {
    if (!stepper_.root()->isAncestor(op)) RecordErasure(op);
  }
  for (mlir::Operation* op : found.modified) {
    if (!modified_.contains(ids_.Of(op))) stepper_.notifyOperationModified(op);
  }
  for (mlir::Operation* op : found.rewritten) {
    if (!modified_.contains(ids_.Of(op)))
      stepper_.Notify(&Observer::OnEditedInPlace, op, /*has_new_content=*/true);
  }
  for (mlir::Operation* op : found.relocated)
    stepper_.Notify(&Observer::OnEditedInPlace, op, /*has_new_content=*/false);
  for (const auto& [replaced, replacement] : found.replaced)
    stepper_.Notify(&Observer::OnInferredReplacement, replaced, replacement);
  if (found.is_reordered) stepper_.NoteSilentChange();
  stepper_.EndLastEdit();
}

}  // namespace canon
