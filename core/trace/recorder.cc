#include "core/trace/recorder.h"

#include <algorithm>

#include "core/compat/constant_locations.h"
#include "core/ir/location_tag.h"
#include "core/trace/locations.h"
#include "core/trace/origin_graph.h"
#include "core/trace/record_access.h"
#include "core/trace/step_kinds.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace canon {
namespace {

void SortAndDeduplicate(google::protobuf::RepeatedField<uint32_t>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

record::Op& Recorder::Entry(OpId id) {
  while (std::cmp_less_equal(run_.ops_size(), id)) run_.add_ops();
  return MutableOpAt(run_, id);
}

Changes::Op Recorder::Describe(mlir::Operation* op) const {
  return {ids_->Of(op), op->getName(), op->getLoc(),
          ids_->Find(op->getParentOp())};
}

void Recorder::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  ids_ = &ids;
  first_id_ = ids.Of(root);
  liveness_.emplace(root, ids);
  root->walk<mlir::WalkOrder::PreOrder>([this](mlir::Operation* op) {
    record::Op& entry = Entry(ids_->Of(op));
    RecordInput(op, entry);
    entry.set_dead_from_start(liveness_->IsDead(op));
  });
  start_ = std::chrono::steady_clock::now();
  if (!run_.steps().empty()) {
    start_ -= std::chrono::nanoseconds(run_.steps().rbegin()->end_nanos());
  }
}

void Recorder::RecordRootAlone(mlir::Operation* root) {
  RecordInput(root, Entry(0));
  Entry(0).set_survives(true);
  output_ops_.emplace_back(root, 0);
}

void Recorder::RecordInput(mlir::Operation* op, record::Op& entry) {
  entry.set_name(strings_.IndexOf(op->getName().getStringRef()));
  entry.set_is_input(true);
  record::Position& position = *entry.mutable_input();
  if (const std::optional<Position> at = options_.position_of(op)) {
    position.set_line(at->line);
    position.set_column(at->column);
  } else {
    if (!input_locations_.empty()) {  // The root comes first.
      position = Entry(ids_->Of(op->getParentOp())).input();
    }
    position.set_implicit(true);
  }
  RecordPlaces(op->getLoc(), options_.input_name, strings_, entry);
  input_locations_.push_back(op->getLoc());
}

// Records an op that a pattern built without telling the rewriter. Its location
// is all that is known of where it came from.
void Recorder::RecordUnannounced(mlir::Operation* op, OpId id) {
  if (input_at_.empty()) {
    for (OpId input = first_id_; const mlir::Location at : input_locations_) {
      input_at_.try_emplace(at, input++);
    }
  }
  const OpId source = input_at_.lookup_or(WithoutTag(op->getLoc()), first_id_);
  record::Op& entry = Entry(id);
  entry.set_name(strings_.IndexOf(op->getName().getStringRef()));
  entry.set_head(InputRef(source));
}

// In a step that builds no op, an op without an id must be older than the step.
OpId Recorder::IdOfOlder(mlir::Operation* op) {
  if (const std::optional<OpId> id = ids_->Find(op)) return *id;
  const OpId id = ids_->Of(op);
  RecordUnannounced(op, id);
  first_new_id_ = ids_->next();
  return id;
}

Verdict Recorder::BeforeAttempt(const Attempt& attempt) {
  const bool has_suspects = attempt.is_on_same_ir && BuildsOps(kind_) &&
                            BuildsOps(attempt.key.kind) &&
                            changes_.erased.empty();
  if (!attempt.is_on_same_ir && Entry(attempt.key.op).name() == 0) {
    RecordUnannounced(attempt.op, attempt.key.op);
  }
  kind_ = attempt.key.kind;
  first_new_id_ = ids_->next();
  changes_.Clear();
  changes_.root_location = attempt.op->getLoc();
  if (!has_suspects) {
    suspects_.clear();
    // A rewrite in place does not say which operands it dropped.
    if (BuildsOps(kind_)) SuspectProducersOf(attempt.op, std::nullopt);
  }
  if (kind_ == StepKind::kRegionSimplify && options_.blocks_may_merge) {
    block_merges_.emplace(attempt.op);
  }
  return Verdict::kProceed;
}

void Recorder::SuspectProducersOf(mlir::Operation* op,
                                  std::optional<OpId> parent) {
  for (const mlir::Value operand : op->getOperands()) {
    mlir::Operation* producer = operand ? operand.getDefiningOp() : nullptr;
    if (producer != nullptr) suspects_.push_back({producer, parent});
  }
}

void Recorder::FindLeftDead() {
  llvm::SmallVector<mlir::Operation*> suspects;
  for (const auto [op, parent_of_user] : suspects_) {
    // An op that only served the dead code of an erased region is dead code
    // too.
    if (!parent_of_user || Entry(*parent_of_user).erased_by() == 0) {
      suspects.push_back(op);
    }
  }
  liveness_->FindNewlyDead(suspects, changes_.left_dead);
  std::erase_if(changes_.left_dead,
                [this](OpId id) { return id >= first_new_id_; });
}

void Recorder::notifyOperationInserted(mlir::Operation* op,
                                       mlir::OpBuilder::InsertPoint previous) {
  if (!previous.isSet()) {
    liveness_->Forget(op);
    changes_.created.push_back(Describe(op));
    return;
  }
  changes_.modified.push_back(ids_->Of(op));
  if (kind_ == StepKind::kConstantHoist &&
      (previous.getBlock() != op->getBlock() || kEveryHoistErasesLocation)) {
    Entry(ids_->Of(op)).set_lost_location(true);
  }
}

void Recorder::notifyOperationModified(mlir::Operation* op) {
  changes_.modified.push_back(ids_->Of(op));
}

void Recorder::notifyOperationReplaced(mlir::Operation* op,
                                       mlir::ValueRange values) {
  const OpId id = ids_->Of(op);
  llvm::SmallSetVector<OpId, 2> replacements;
  for (const mlir::Value value : values) {
    mlir::Operation* replacement = value ? value.getDefiningOp() : nullptr;
    if (replacement == nullptr) continue;
    if (!liveness_->IsDead(op)) liveness_->Forget(replacement);
    if (!BuildsOps(kind_)) IdOfOlder(replacement);
    if (const std::optional<OpId> known = ids_->Find(replacement))
      replacements.insert(*known);
  }
  if (replacements.empty()) changes_.replaced.push_back({id, std::nullopt});
  for (const OpId replacement : replacements) {
    changes_.replaced.push_back({id, replacement});
    if (kind_ == StepKind::kConstantMerge)
      Entry(replacement).set_lost_location(true);
  }
}

void Recorder::notifyOperationErased(mlir::Operation* op) {
  if (mlir::Block* replacement =
          block_merges_ ? block_merges_->NoteErasure(op) : nullptr) {
    for (auto [merged, kept] : llvm::zip(*op->getBlock(), *replacement)) {
      changes_.replaced.push_back({IdOfOlder(&merged), IdOfOlder(&kept)});
    }
  }
  changes_.erased.push_back(Describe(op));
  if (BuildsOps(kind_)) SuspectProducersOf(op, changes_.erased.back().parent);
  liveness_->Forget(op);
}

void Recorder::AfterAttempt(const Attempt& attempt, bool is_step) {
  block_merges_.reset();
  if (is_step) RecordStep(attempt);
}

record::Step& Recorder::AddStep(const Attempt& attempt) {
  record::Step& step = *run_.add_steps();
  step.set_kind(ToProto(kind_));
  step.set_iteration(attempt.iteration);
  step.set_root(attempt.key.op);
  step.set_end_nanos((std::chrono::steady_clock::now() - start_).count());
  if (!attempt.pass.empty()) step.set_pass_name(strings_.IndexOf(attempt.pass));
  step.set_anchor_name(anchor_name_);
  step.set_pass_occurrence(pass_occurrence_);
  if (attempt.pattern != nullptr && kind_ != StepKind::kCommit) {
    step.set_pattern_name(strings_.IndexOf(attempt.pattern->name));
    step.set_pattern_full_name(strings_.IndexOf(attempt.pattern->full_name));
  }
  return step;
}

Verdict Recorder::BeforePass(const PassRun& pass) {
  has_passes_ = true;
  anchor_name_ = strings_.IndexOf(pass.op->getName().getStringRef());
  pass_occurrence_ = pass.occurrence;
  pass.op->walk<mlir::WalkOrder::PreOrder>(
      [this](mlir::Operation* op) { IdOfOlder(op); });
  sources_.BeginPass(pass, *ids_);
  former_heads_.reset();
  if (!pass.is_ours) former_heads_.emplace();
  return Verdict::kProceed;
}

void Recorder::OnPassFailure(std::optional<OpId> op) {
  record::Step& step = *run_.mutable_steps()->rbegin();
  step.set_failed(true);
  if (op) step.set_root(*op);
}

void Recorder::OnCopy(OpId copy, OpId original) {
  if (original < first_new_id_) {
    changes_.originals[copy] = original;
  } else if (const auto entry = changes_.originals.find(original);
             entry != changes_.originals.end()) {
    const OpId older = entry->second;
    changes_.originals[copy] = older;
  }
}

void Recorder::OnEditedInPlace(mlir::Operation* op, bool has_new_content) {
  if (has_new_content) {
    changes_.rewritten.push_back(ids_->Of(op));
  } else {
    changes_.relocated.push_back(Describe(op));
  }
}

void Recorder::OnInferredReplacement(OpId replaced, OpId replacement) {
  changes_.replaced.push_back({replaced, replacement});
}

void Recorder::OnRollback(int64_t first_step,
                          llvm::ArrayRef<mlir::Operation*> restored) {
  if (!former_heads_) return;
  for (int number = run_.steps_size(); number >= first_step; --number) {
    record::Step& step = *run_.mutable_steps(number - 1);
    if (step.rolled_back()) continue;
    step.set_rolled_back(true);
    for (const OpId op : step.erased()) Entry(op).clear_erased_by();
    for (const OpId op : step.created()) Entry(op).set_erased_by(number);
  }
  for (; !former_heads_->empty() && former_heads_->back().step >= first_step;
       former_heads_->pop_back()) {
    Entry(former_heads_->back().op).set_head(former_heads_->back().head);
  }
}

void Recorder::RecordStep(const Attempt& attempt) {
  const auto number = static_cast<uint32_t>(attempt.key.step);
  record::Step& step = AddStep(attempt);

  // Ops that came and went within the step are of no interest.
  const auto is_new = [this](OpId id) { return id >= first_new_id_; };
  for (const Changes::Op& op : changes_.erased)
    Entry(op.id).set_erased_by(number);
  const auto is_gone = [this](OpId id) { return Entry(id).erased_by() != 0; };
  std::erase_if(changes_.created,
                [&](const Changes::Op& op) { return is_gone(op.id); });
  std::erase_if(changes_.erased,
                [&](const Changes::Op& op) { return is_new(op.id); });
  std::erase_if(changes_.replaced, [&](const Changes::Replacement& each) {
    return is_new(each.replaced);
  });

  for (const Changes::Op& op : changes_.created) {
    Entry(op.id).set_name(strings_.IndexOf(op.name.getStringRef()));
    Entry(op.id).set_created_by(number);
    step.add_created(op.id);
  }
  for (const OpId id : changes_.modified) {
    if (!is_new(id) && !is_gone(id)) step.add_modified(id);
  }
  for (Changes::Replacement& each : changes_.replaced) {
    if (each.replacement && is_new(*each.replacement) &&
        is_gone(*each.replacement))
      each.replacement.reset();
    step.add_replaced(each.replaced);
  }
  for (const Changes::Op& op : changes_.erased) step.add_erased(op.id);
  SortAndDeduplicate(*step.mutable_modified());
  SortAndDeduplicate(*step.mutable_replaced());
  SortAndDeduplicate(*step.mutable_erased());

  FindLeftDead();
  AttributeLastStep(changes_, sources_, run_,
                    former_heads_ ? &*former_heads_ : nullptr);
}

void Recorder::AfterRewrite(mlir::Operation* root) {
  sources_.RemoveTags(root);
  const auto location_of_input = [this](OpId id) {
    return input_locations_[id - first_id_];
  };
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const OpId id = ids_->Of(op);
    record::Op& entry = Entry(id);
    if (entry.name() == 0) RecordUnannounced(op, id);
    entry.set_survives(true);
    if (!entry.is_input() && llvm::isa<mlir::UnknownLoc>(op->getLoc())) {
      entry.set_lost_location(true);
    }
    if (options_.fuse_locations) {
      op->setLoc(FuseOrigins(
          run_, id, location_of_input,
          has_passes_ ? mlir::LocationAttr(op->getLoc()) : nullptr));
    }
    output_ops_.emplace_back(op, id);
  });
}

}  // namespace canon
