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
      lines_(module.root()->getContext()) {}

void Snapshotter::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  ids_ = &ids;
  if (!request_.diffs || Full()) return;
  module_.ForEachName([this](mlir::Value value, std::string name) {
    lines_.SetName(value, std::move(name));
  });
  root->walk<mlir::WalkOrder::PreOrder>(
      [&](mlir::Operation* op) { line_of_[ids.Of(op)] = lines_.Print(op); });
}

std::string Snapshotter::Cut(std::string text) const {
  if (text.size() <= request_.max_text_bytes) return text;
  return CutBetweenCharacters(text, request_.max_text_bytes).str() + kCutMark;
}

std::string Snapshotter::PrintModule() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // The custom printers count on valid IR.
  module_.WhilePrinting([&] {
    module_.root()->print(stream, mlir::OpPrintingFlags()
                                      .enableDebugInfo(false)
                                      .useLocalScope(false)
                                      .printGenericOpForm(is_uncommitted_));
  });
  return Cut(ToUtf8(text));
}

Verdict Snapshotter::BeforeAttempt(const Attempt& attempt) {
  touched_.clear();
  // A folder or pattern may change its root without saying so.
  touched_[attempt.key.op].op = attempt.op;
  is_uncommitted_ = attempt.is_uncommitted;
  // A pass's edit is under way by now, so the IR before it was kept earlier.
  if (!IsPassEdit(attempt.key.kind)) KeepIrBefore(attempt.key.step);
  return Verdict::kProceed;
}

void Snapshotter::KeepIrBefore(int64_t step) {
  if (request_.ir && module_text_.empty() && Wants(step))
    module_text_ = PrintModule();
}

Verdict Snapshotter::BeforePass(const PassRun& pass) {
  is_in_pass_ = !pass.is_ours;
  is_uncommitted_ = false;
  KeepIrBefore(pass.first_step);
  return Verdict::kProceed;
}

void Snapshotter::OnRollback(int64_t,
                             llvm::ArrayRef<mlir::Operation*> restored) {
  module_text_.clear();
  KeepIrBefore(steps_ + 1);
  if (!request_.diffs) return;
  for (mlir::Operation* op : restored)
    line_of_[ids_->Of(op)] = lines_.Print(op);
}

void Snapshotter::AfterAttempt(const Attempt& attempt, bool is_step) {
  if (!is_step || Full()) return;
  Snapshot snapshot;
  if (request_.diffs) snapshot.diff = Cut(UpdateLines(attempt));
  snapshot.ir_before = std::exchange(module_text_, {});
  steps_ = attempt.key.step;
  is_uncommitted_ = attempt.is_uncommitted;
  if (is_in_pass_) KeepIrBefore(steps_ + 1);
  if (!Wants(steps_)) return;
  KeepIrBefore(steps_);
  snapshot.ir_after = module_text_;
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
  if (!previous.isSet()) lines_.Forget(op);
  touched_[ids_->Of(op)] = {.op = op, .moved = previous.isSet()};
}

void Snapshotter::notifyOperationModified(mlir::Operation* op) {
  touched_[ids_->Of(op)].op = op;
}

void Snapshotter::notifyOperationErased(mlir::Operation* op) {
  touched_[ids_->Of(op)].op = nullptr;
  // A conversion may bring the op back.
  if (!is_uncommitted_) lines_.Forget(op);
}

void Snapshotter::notifyBlockErased(mlir::Block* block) {
  lines_.Forget(block);
}

}  // namespace canon
