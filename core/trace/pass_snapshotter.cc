#include "core/trace/pass_snapshotter.h"

#include <utility>

#include "core/ir/utf8.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {

Verdict PassSnapshotter::BeforePass(const PassRun& pass) {
  Begin(pass.op, pass.first_step);
  return Verdict::kProceed;
}

Verdict PassSnapshotter::BeforeAttempt(const Attempt& attempt) {
  if (!has_begun_) Begin(module_.root(), attempt.key.step);
  return Verdict::kProceed;
}

void PassSnapshotter::AfterAttempt(const Attempt& attempt, bool is_step) {
  if (is_step) last_step_ = attempt.key.step;
}

void PassSnapshotter::Begin(mlir::Operation* op, int64_t first_step) {
  has_begun_ = true;
  last_step_ = 0;
  if (bytes_ > request_.max_bytes || !request_.wants(first_step)) return;
  op_ = op;
  ir_before_ = Print();
}

void PassSnapshotter::End() {
  if (op_ != nullptr && last_step_ != 0) {
    Snapshot& snapshot = snapshots_[last_step_];
    snapshot.ir_before = std::move(ir_before_);
    snapshot.ir_after = Print();
    bytes_ += snapshot.ir_before.size() + snapshot.ir_after.size();
  }
  op_ = nullptr;
}

std::string PassSnapshotter::Print() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // Without a local scope, MLIR would walk the whole module for each function.
  module_.WhilePrinting([&] {
    op_->print(stream, mlir::OpPrintingFlags()
                           .enableDebugInfo(false)
                           .useLocalScope(op_ != module_.root())
                           .printGenericOpForm(false));
  });
  if (text.size() <= request_.max_text_bytes) return ToUtf8(text);
  return ToUtf8(CutBetweenCharacters(text, request_.max_text_bytes)) + kCutMark;
}

}  // namespace canon
