#include "core/index/span_finder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/index/keys.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {
namespace {

bool ContinuesName(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || c == '.' || c == '-';
}

}  // namespace

// What is first on its line owns the indentation too.
uint64_t SpanFinder::Here() const {
  return PositionKey(line_, is_line_blank_ ? 1 : column_);
}

void SpanFinder::Scan(llvm::StringRef piece) {
  for (const char c : piece) {
    if (mode_ == Mode::kName && !ContinuesName(c)) EndName();
    for (; !starts_.empty() && starts_[0].key <= PositionKey(line_, column_);
         starts_ = starts_.drop_front())
      StartOp(starts_[0].value);
    Remember(c);
    if (c == '\n') {
      ++line_;
      column_ = 1;
      is_line_blank_ = true;
      mode_ = Mode::kCode;
    } else {
      Take(c);
      ++column_;
    }
    if (!split_marker_.empty() && recent_.ends_with(split_marker_)) EndModule();
  }
}

void SpanFinder::Remember(char c) {
  constexpr size_t kSpareBytes = 4096;
  if (recent_.size() > split_marker_.size() + 2 * kSpareBytes)
    recent_.erase(0, kSpareBytes);
  recent_ += c;
}

// The next module may not parse, and then has no ops. Two spans without an op
// keep its text from the last op of this one.
void SpanFinder::EndModule() {
  open_.clear();
  depth_ = 0;
  AddSpan(PositionKey(line_, column_ - 1), kNoOp);
  AddSpan(PositionKey(line_, column_), kNoOp);
}

void SpanFinder::Take(char c) {
  switch (mode_) {
    case Mode::kName:
      name_ += c;
      return;
    case Mode::kString:
      if (c == '\\') mode_ = Mode::kEscape;
      if (c == '"') {
        mode_ = Mode::kCode;
        if (named_depth_) NoteSymbol(*named_depth_);
      } else if (named_depth_) {
        name_ += c;
      }
      return;
    case Mode::kEscape:
      mode_ = Mode::kString;
      return;
    case Mode::kComment:
      return;
    case Mode::kCode:
      if (absl::ascii_isspace(c)) return;
      // Nothing else in MLIR's syntax has a slash.
      if (c == '/') {
        mode_ = Mode::kComment;
        return;
      }
      TakeCode(c);
      previous_ = c;
      is_line_blank_ = false;
  }
}

void SpanFinder::TakeCode(char c) {
  const Results before = std::exchange(results_, Results::kNone);
  const bool follows_result =
      before == Results::kName || before == Results::kCount;
  switch (c) {
    case '%':
      if (before != Results::kComma) {
        result_names_.clear();
        results_start_ = Here();
      }
      [[fallthrough]];
    case '@':
      name_.assign(1, c);
      mode_ = Mode::kName;
      return;
    case ':':
      if (before == Results::kName) results_ = Results::kCount;
      return;
    case ',':
      if (follows_result) results_ = Results::kComma;
      return;
    case '=':
      if (!follows_result) return;
      if (!open_.empty() && open_.back().start == results_start_) {
        DefineResults();
      } else {
        results_ = Results::kEquals;
      }
      return;
    case '"':
      BeginString();
      return;
    case '{':
    case '(':
    case '[':
      ++depth_;
      return;
    case '}':
    case ')':
    case ']':
      depth_ = std::max(depth_ - 1, 0);
      CloseOpsFrom(depth_ + 1);
      return;
    case '^':
      // A block's label belongs to the op whose region has the block.
      if (is_line_blank_ && previous_ != ',') CloseOpsFrom(depth_);
      return;
    case '#':
    case '!':
      // This begins an alias, or it follows the brace that begins resources.
      if (column_ == 1 && depth_ == 0) CloseOpsFrom(0);
      if (column_ == 3 && depth_ == 1 && previous_ == '-') CloseOpsFrom(0);
      return;
    default:
      if (before == Results::kCount && absl::ascii_isdigit(c))
        results_ = Results::kCount;
  }
}

void SpanFinder::EndName() {
  mode_ = Mode::kCode;
  if (name_[0] == '%') {
    result_names_.push_back(name_);
    results_ = Results::kName;
  } else if (name_ != "@") {
    NoteSymbol(depth_);
  }
}

void SpanFinder::BeginString() {
  mode_ = Mode::kString;
  name_ = "@";
  named_depth_.reset();
  if (previous_ == '@') named_depth_ = depth_;
  // The generic form has the name among the op's properties.
  if (recent_.ends_with("sym_name = \"")) named_depth_ = depth_ - 1;
}

void SpanFinder::NoteSymbol(int depth) {
  if (!open_.empty() && open_.back().depth == depth &&
      open_.back().symbol.empty())
    open_.back().symbol = name_;
}

void SpanFinder::StartOp(uint32_t op) {
  const bool has_results =
      std::exchange(results_, Results::kNone) == Results::kEquals;
  while (!open_.empty() && open_.back().depth >= depth_) open_.pop_back();
  open_.push_back({op, depth_, has_results ? results_start_ : Here()});
  AddSpan(open_.back().start, op);
  if (has_results) DefineResults();
}

void SpanFinder::DefineResults() {
  llvm::StringRef function;
  for (const OpenOp& around : llvm::drop_end(open_)) {
    if (!around.symbol.empty()) function = around.symbol;
  }
  for (const std::string& name : result_names_)
    values_.push_back({ValueKey(name, function), open_.back().op});
}

void SpanFinder::CloseOpsFrom(int depth) {
  if (open_.empty() || open_.back().depth < depth) return;
  while (!open_.empty() && open_.back().depth >= depth) open_.pop_back();
  AddSpan(Here(), open_.empty() ? kNoOp : open_.back().op);
}

void SpanFinder::AddSpan(uint64_t position, uint32_t op) {
  // The table must stay sorted, whatever the text is.
  last_span_ = std::max(last_span_, position);
  spans_.Add(last_span_, op);
}

std::vector<TableEntry> SpanFinder::Finish() {
  for (const TableEntry& start : starts_) AddSpan(start.key, start.value);
  return std::move(values_);
}

}  // namespace canon
