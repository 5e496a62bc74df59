#include "core/query/target.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/index/keys.h"
#include "core/ir/utf8.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace canon {
namespace {

constexpr size_t kMaxQuotedTargetBytes = 200;

// Removes a final ":NUMBER" from `text`, or all of it if it is a number.
std::optional<uint32_t> TakeNumber(llvm::StringRef& text) {
  const size_t colon = text.rfind(':');
  uint32_t number = 0;
  if (text.substr(colon + 1).getAsInteger(10, number)) return std::nullopt;
  text = colon == llvm::StringRef::npos ? "" : text.take_front(colon);
  return number;
}

// Returns the ops whose text begins or goes on anew on `line`, in order.
std::vector<OpId> SpansOn(const IndexedRun& run, Side side, uint32_t line) {
  std::vector<OpId> ops;
  run.Scan(run.text(side).spans(), PositionKey(line, 0),
           [&](uint64_t position, OpId op) {
             if (LineOf(position) == line && op != kNoOp) ops.push_back(op);
             return LineOf(position) == line;
           });
  return ops;
}

// Returns the last op with any text before `line`, in the same module.
std::optional<OpId> OpBefore(const IndexedRun& run, Side side, uint32_t line) {
  const index::Column& spans = run.text(side).spans();
  std::optional<TableEntry> span = run.FindUpTo(spans, PositionKey(line, 0));
  if (span && span->value == kNoOp) span = run.FindUpTo(spans, span->key - 1);
  return span && span->value != kNoOp ? std::optional<OpId>(+span->value)
                                      : std::nullopt;
}

void SortAndDeduplicateOps(std::vector<OpId>& ops) {
  llvm::sort(ops);
  ops.erase(llvm::unique(ops), ops.end());
}

// An op's results may be on a line before the op itself.
std::vector<OpId> OpsStartingOn(const IndexedRun& run, Side side,
                                uint32_t line) {
  std::vector<OpId> ops = SpansOn(run, side, line);
  if (const std::optional<OpId> op = OpBefore(run, side, line))
    ops.push_back(*op);
  std::erase_if(ops, [&](OpId id) {
    const auto op = run.op(id);
    return (side == Side::kInput ? op->input() : op->output()).line() != line;
  });
  SortAndDeduplicateOps(ops);
  return ops;
}

}  // namespace

Target::Target(const std::string& text) : text_(text) {
  llvm::StringRef rest = text;
  line_ = TakeNumber(rest);
  if (const std::optional<uint32_t> earlier = TakeNumber(rest)) {
    column_ = line_;
    line_ = earlier;
  }
  rest.consume_front("./");
  file_ = rest.str();

  llvm::StringRef value = text;
  if (value.starts_with('@')) {
    const size_t end = value.rfind(":%");
    function_ = value.substr(0, end);
    std::erase(function_, '"');
    value = end == llvm::StringRef::npos ? "" : value.substr(end + 1);
  }
  // "%r#1" is one of the results that "%r:2" defines.
  if (value.starts_with('%')) value_ = value.split('#').first.split(':').first;
}

bool Target::IsAt(const std::string& file, uint32_t line,
                  uint32_t column) const {
  return line_ == line && column_.value_or(column) == column &&
         (file_.empty() || file == file_ || file.ends_with("/" + file_));
}

bool Target::Matches(const RunReader& run, const record::Op& op) const {
  if (!op.is_input() || op.input().implicit()) return false;
  if (IsAt(run.info().input_name(), op.input().line(), op.input().column())) {
    return true;
  }
  return std::ranges::any_of(op.places(), [&](const record::Place& place) {
    return (place.name() != 0 && *run.string(place.name()) == text_) ||
           (!file_.empty() &&
            IsAt(*run.string(place.file_name()), place.line(), place.column()));
  });
}

absl::StatusOr<std::vector<OpId>> Target::FindAtPosition(const IndexedRun& run,
                                                         Side side) const {
  const char* const name = side == Side::kInput ? "the input" : "the output";
  const char* const hint =
      side == Side::kInput && run.info().outcome() != v1::OUTCOME_OK
          ? "; a module that does not parse or verify has none"
          : "";
  const uint32_t line = line_.value_or(0);
  if (line < 1 || line > run.text(side).pieces().size())
    return absl::NotFoundError(absl::StrCat(name, " has no line ", line));
  if (column_) {
    const std::optional<TableEntry> span =
        run.FindUpTo(run.text(side).spans(), PositionKey(line, *column_));
    if (span && span->value != kNoOp) return std::vector<OpId>{+span->value};
    return absl::NotFoundError(
        absl::StrCat(name, " has no op at ", line, ":", *column_, hint));
  }
  if (std::vector<OpId> ops = OpsStartingOn(run, side, line); !ops.empty())
    return ops;
  if (const std::vector<OpId> ops = SpansOn(run, side, line); !ops.empty())
    return std::vector{ops.front()};
  if (const std::optional<OpId> op = OpBefore(run, side, line))
    return std::vector{*op};
  return absl::NotFoundError(absl::StrCat(name, " has no op up to line ", line,
                                          " in its module", hint));
}

std::vector<OpId> Target::FindDefinitions(const IndexedRun& run,
                                          Side side) const {
  std::vector<OpId> ops;
  if (value_.empty()) return ops;
  const uint64_t key = ValueKey(value_, function_);
  const uint64_t any = function_.empty() ? kFunctionBits : 0;
  run.Scan(run.text(side).values(), key & ~any, [&](uint64_t own, OpId op) {
    if (own > (key | any)) return false;
    ops.push_back(op);
    return true;
  });
  SortAndDeduplicateOps(ops);
  return ops;
}

absl::StatusOr<std::vector<OpId>> Target::FindInputOps(
    const IndexedRun& run) const {
  if (run.ops_size() == 0 && run.info().outcome() != v1::OUTCOME_OK)
    return absl::NotFoundError("the run failed before its first step");
  if (is_position()) return FindAtPosition(run, Side::kInput);
  std::vector<OpId> ops = FindDefinitions(run, Side::kInput);
  if (!ops.empty()) return ops;

  llvm::append_range(ops, run.Find(run.root().places(), PlaceKey(text_)));
  if (line_) {
    llvm::append_range(ops,
                       run.Find(run.root().places(), PlaceKey(file_, *line_)));
    llvm::append_range(ops, OpsStartingOn(run, Side::kInput, *line_));
  }
  SortAndDeduplicateOps(ops);
  std::erase_if(ops, [&](OpId op) { return !Matches(run, *run.op(op)); });
  if (!ops.empty()) return ops;
  const std::string quoted =
      CutBetweenCharacters(text_, kMaxQuotedTargetBytes).str();
  return absl::NotFoundError(
      value_.empty() ? "no op of the input is at '" + quoted + "'"
                     : "no op defines '" + quoted +
                           "'; note that a block's argument has no op");
}

}  // namespace canon
