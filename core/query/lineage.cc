#include "core/query/lineage.h"

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/ir/source.h"
#include "core/ir/utf8.h"
#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/query/target.h"
#include "core/trace/origin_graph.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr size_t kMaxQuotedBytes = 200;

// A page's position is an answer's index and an offset into its items.
constexpr int kOffsetBits = 32;

// Fills in the text of the line that each op is on.
class Quoter {
 public:
  explicit Quoter(const record::Run& run)
      : input_(InputText(run)), output_(run.output_text()) {}

  const Source& input() const { return input_; }
  const Source& output() const { return output_; }

  v1::Op operator()(v1::Op op) const {
    if (op.has_input()) Quote(input_, *op.mutable_input());
    if (op.has_output()) Quote(output_, *op.mutable_output());
    return op;
  }

 private:
  static void Quote(const Source& text, v1::Position& position) {
    const llvm::StringRef line = text.Line(position.line()).value_or("");
    position.set_text(ToUtf8(line.ltrim().take_front(kMaxQuotedBytes).rtrim()));
  }

  const Source input_;
  const Source output_;
};

using Side = const record::Position& (record::Op::*)() const;

// Returns the ops that start on `line`, or else on the last line before it that
// has any.
absl::StatusOr<std::vector<OpId>> OpsOnLine(const record::Run& run, Side side,
                                            const Source& text,
                                            const char* text_name,
                                            uint32_t line) {
  if (line > INT_MAX || !text.Line(static_cast<int>(line))) {
    return absl::NotFoundError(
        absl::StrCat("the ", text_name, " has no line ", line));
  }
  const auto line_of = [side](const record::Op& op) {
    return (op.*side)().implicit() ? 0 : (op.*side)().line();
  };
  uint32_t nearest = 0;
  for (const record::Op& op : run.ops()) {
    if (line_of(op) <= line) nearest = std::max(nearest, line_of(op));
  }
  if (nearest == 0) {
    return absl::NotFoundError(
        absl::StrCat("the ", text_name, " has no op up to line ", line));
  }
  return FindOps(
      run, [&](OpId, const record::Op& op) { return line_of(op) == nearest; });
}

absl::StatusOr<std::vector<OpId>> InputOpsAt(const record::Run& run,
                                             const std::string& location) {
  const Target target(location);
  std::vector<OpId> ops = FindOps(
      run, [&](OpId, const record::Op& op) { return target.Matches(run, op); });
  if (!ops.empty()) return ops;
  return absl::NotFoundError(absl::StrCat(
      "no op of the input is at '", location.substr(0, kMaxQuotedBytes), "'"));
}

absl::StatusOr<std::vector<OpId>> FindInputOps(const record::Run& run,
                                               const Source& input,
                                               const std::string& target) {
  if (run.ops().empty() && run.info().outcome() != v1::OUTCOME_OK) {
    return absl::NotFoundError("the run failed before its first step");
  }
  const std::optional<uint32_t> line = Target(target).line();
  return line ? OpsOnLine(run, &record::Op::input, input, "input", *line)
              : InputOpsAt(run, target);
}

// Lays out a list of answers, each with lists of its own, on one page.
class AnswerPager {
 public:
  explicit AnswerPager(Page page)
      : page_(std::move(page)), answer_(page_.start() >> kOffsetBits) {}

  // Moves to the next answer, and returns whether the page has room for it.
  bool Next(size_t answers) {
    if (std::exchange(begun_, true)) ++answer_;
    offset_ = 0;
    return std::cmp_less(answer_, answers) && page_.next_token().empty() &&
           page_.Admits(Position());
  }

  size_t answer() const { return answer_; }

  // Adds `describe(item)` to `field` for those of `items` that are on the page.
  template <typename Items, typename Field, typename Describe>
  void Add(const Items& items, Field* field, Describe describe) {
    for (const auto& item : items) {
      if (Position() >= page_.start()) {
        if (!page_.Admits(Position())) return;
        page_.Count(*field->Add() = describe(item));
      }
      ++offset_;
    }
  }

  const std::string& next_token() const { return page_.next_token(); }

 private:
  int64_t Position() const { return (answer_ << kOffsetBits) + offset_; }

  Page page_;
  int64_t answer_;
  int64_t offset_ = 0;
  bool begun_ = false;
};

}  // namespace

absl::StatusOr<v1::WhyResponse> Why(const record::Run& run,
                                    const std::string& target, Page page) {
  if (run.output_text().empty() && run.info().outcome() != v1::OUTCOME_OK) {
    return absl::NotFoundError("the run failed, and has no output");
  }
  const Quoter quote(run);
  std::vector<OpId> ops;
  if (const std::optional<uint32_t> line = Target(target).line()) {
    CANON_ASSIGN_OR_RETURN(ops, OpsOnLine(run, &record::Op::output,
                                          quote.output(), "output", *line));
  } else {
    CANON_ASSIGN_OR_RETURN(ops, InputOpsAt(run, target));
    ops = Descendants(run).Of(ops).ops;
    std::erase_if(ops, [&](OpId op) {
      return !OpAt(run, op).has_output() || OpAt(run, op).output().implicit();
    });
    if (ops.empty()) {
      return absl::NotFoundError(
          "nothing in the output stands for that location; its fate says why");
    }
  }

  v1::WhyResponse response;
  AnswerPager pager(std::move(page));
  while (pager.Next(ops.size())) {
    const OpId op = ops[pager.answer()];
    const Origins origins = OriginsOf(run, op);
    v1::Ancestry& ancestry = *response.add_ancestries();
    *ancestry.mutable_op() = quote(DescribeOp(run, op));
    pager.Add(origins.list, ancestry.mutable_origins(),
              [&](const Origin& each) {
                v1::Origin origin = DescribeOrigin(run, each);
                *origin.mutable_op() = quote(origin.op());
                return origin;
              });
    pager.Add(origins.steps, ancestry.mutable_steps(),
              [&](uint32_t step) { return DescribeStepBriefly(run, step); });
  }
  response.set_next_page_token(pager.next_token());
  return response;
}

absl::StatusOr<v1::FateResponse> Fate(const record::Run& run,
                                      const std::string& target, Page page) {
  const Quoter quote(run);
  CANON_ASSIGN_OR_RETURN(const std::vector<OpId> ops,
                         FindInputOps(run, quote.input(), target));

  const Descendants descendants(run);
  v1::FateResponse response;
  AnswerPager pager(std::move(page));
  while (pager.Next(ops.size())) {
    const OpId op = ops[pager.answer()];
    Descendants::Found found = descendants.Of(op);
    // The hidden body of a new op would only repeat that op.
    std::erase_if(found.ops, [&](OpId each) {
      return each != op && OpAt(run, each).output().implicit();
    });
    v1::Descent& descent = *response.add_descents();
    *descent.mutable_op() = quote(DescribeOp(run, op));
    descent.set_fate(descendants.FateOf(op));
    descent.set_inferred(found.inferred);
    pager.Add(found.ops, descent.mutable_descendants(),
              [&](OpId each) { return quote(DescribeOp(run, each)); });
    pager.Add(found.steps, descent.mutable_steps(),
              [&](uint32_t step) { return DescribeStepBriefly(run, step); });
  }
  response.set_next_page_token(pager.next_token());
  return response;
}

absl::StatusOr<v1::WhyNotResponse> WhyNot(
    const record::Run& run, const std::string& target, Page page,
    absl::FunctionRef<
        absl::StatusOr<std::vector<v1::Attempt>>(std::vector<uint32_t>)>
        replay) {
  const Quoter quote(run);
  CANON_ASSIGN_OR_RETURN(const std::vector<OpId> ops,
                         FindInputOps(run, quote.input(), target));
  CANON_ASSIGN_OR_RETURN(const std::vector<v1::Attempt> attempts, replay(ops));
  v1::WhyNotResponse response;
  for (int64_t at = page.start(); at < std::ssize(attempts) && page.Admits(at);
       ++at) {
    v1::Attempt& attempt = *response.add_attempts() = attempts[at];
    if (!std::ranges::binary_search(ops, static_cast<OpId>(attempt.op().id())))
      return absl::InternalError("a replay gave an attempt on another op");
    *attempt.mutable_op() = quote(DescribeOp(run, attempt.op().id()));
    page.Count(attempt);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
