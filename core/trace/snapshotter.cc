#include "core/trace/snapshotter.h"

#include <utility>

#include "core/ir/utf8.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {

Snapshotter::Snapshotter(const Module& module, const SnapshotRequest& request,
                         Snapshots& snapshots, size_t& bytes)
    : module_(module),
      request_(request),
      snapshots_(snapshots),
      bytes_(bytes),
      lines_(module.op().getContext()) {}

void Snapshotter::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  ids_ = &ids;
  if (!request_.diffs || Full()) return;
  module_.ForEachName([this](mlir::Value value, std::string name) {
    lines_.SetName(value, std::move(name));
  });
  root->walk<mlir::WalkOrder::PreOrder>(
      [&](mlir::Operation* op) { line_of_[ids.Of(op)] = lines_.Print(op); });
}

std::string Snapshotter::PrintModule() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module_.op()->print(stream);
  return ToUtf8(text);
}

Verdict Snapshotter::BeforeAttempt(const Attempt& attempt) {
  touched_.clear();
  // A folder or pattern may change its root without saying so.
  touched_[attempt.key.op].op = attempt.op;
  if (request_.ir && module_text_.empty() && Wants(attempt.key.step)) {
    module_text_ = PrintModule();
  }
  if (request_.diffs && attempt.key.kind == StepKind::kPass) {
    lines_.SaveNames(attempt.op, *ids_);
  }
  return Verdict::kProceed;
}

void Snapshotter::OnPassEffects(const Attempt& attempt,
                                const PassEffects& effects) {
  if (request_.diffs) lines_.RestoreNames(attempt.op, *ids_);
  for (const OpId id : effects.erased) touched_[id].op = nullptr;
  attempt.op->walk(
      [this](mlir::Operation* op) { touched_[ids_->Of(op)].op = op; });
}

void Snapshotter::AfterAttempt(const Attempt& attempt, bool is_step) {
  if (!is_step || Full()) return;
  Snapshot snapshot;
  if (request_.diffs) snapshot.diff = UpdateLines(attempt);
  snapshot.ir_before = std::exchange(module_text_, {});
  if (!Wants(attempt.key.step)) return;
  if (request_.ir) snapshot.ir_after = module_text_ = PrintModule();
  bytes_ += snapshot.diff.size() + snapshot.ir_before.size() +
            snapshot.ir_after.size();
  snapshots_[attempt.key.step] = std::move(snapshot);
}

std::string Snapshotter::UpdateLines(const Attempt& attempt) {
  // Region simplification edits branches without telling the rewriter.
  if (attempt.key.kind == StepKind::kRegionSimplify) {
    attempt.op->walk([this](mlir::Operation* op) {
      if (const auto id = ids_->Find(op)) touched_[*id].op = op;
    });
  }
  std::string removed;
  std::string added;
  std::string changed;
  for (const auto& [id, touch] : touched_) {
    const std::string before = line_of_.lookup(id);
    if (touch.op == nullptr) {
      if (!before.empty()) removed += "- " + before + "\n";
      line_of_.erase(id);
      continue;
    }
    const std::string& after = line_of_[id] = lines_.Print(touch.op);
    if (before.empty()) {
      added += "+ " + after + "\n";
    } else if (before != after) {
      changed.append("- ").append(before).append("\n+ ").append(after) += "\n";
    } else if (touch.moved) {
      changed += "~ " + after + "\n";
    }
  }
  return removed + added + changed;
}

void Snapshotter::notifyOperationInserted(
    mlir::Operation* op, mlir::OpBuilder::InsertPoint previous) {
  touched_[ids_->Of(op)] = {.op = op, .moved = previous.isSet()};
}

void Snapshotter::notifyOperationModified(mlir::Operation* op) {
  touched_[ids_->Of(op)].op = op;
}

void Snapshotter::notifyOperationErased(mlir::Operation* op) {
  touched_[ids_->Of(op)].op = nullptr;
  lines_.Forget(op);
}

void Snapshotter::notifyBlockErased(mlir::Block* block) {
  lines_.Forget(block);
}

}  // namespace canon
