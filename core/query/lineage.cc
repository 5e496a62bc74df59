#include "core/query/lineage.h"

#include <algorithm>
#include <utility>
#include <vector>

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

// Fills in the text of the lines that `op` is on.
v1::Op Quote(const IndexedRun& run, v1::Op op) {
  constexpr size_t kMaxIndentation = 4096;
  const auto quote = [&run](Side side, v1::Position& position) {
    for (const llvm::StringRef line :
         run.ReadLines(side, position.line(), /*count=*/1,
                       kMaxIndentation + kMaxQuotedBytes)) {
      position.set_text(
          ToUtf8(CutBetweenCharacters(line.ltrim(), kMaxQuotedBytes).rtrim()));
    }
  };
  if (op.has_input()) quote(Side::kInput, *op.mutable_input());
  if (op.has_output()) quote(Side::kOutput, *op.mutable_output());
  return op;
}

absl::StatusOr<std::vector<OpId>> FindOutputOps(const IndexedRun& run,
                                                const Target& target) {
  if (run.text(Side::kOutput).pieces().pages().empty() &&
      run.info().outcome() != v1::OUTCOME_OK)
    return absl::NotFoundError("the run failed, and has no output");
  if (target.is_position()) return target.FindAtPosition(run, Side::kOutput);
  std::vector<OpId> ops = target.FindDefinitions(run, Side::kOutput);
  SortByOutput(run, ops);
  if (!ops.empty()) return ops;

  CANON_ASSIGN_OR_RETURN(ops, target.FindInputOps(run));
  ops = DescendantsOf(run, ops, /*max_steps=*/0).ops;
  std::erase_if(ops, [&](OpId id) {
    const auto op = run.op(id);
    return !op->has_output() || op->output().implicit();
  });
  if (!ops.empty()) return ops;
  return absl::NotFoundError(
      "nothing in the output stands for that location; its fate says why");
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

  // So many of an answer's first items reach past the end of the page.
  size_t items_needed() const {
    return static_cast<uint32_t>(page_.start()) +
           static_cast<size_t>(page_.max_items()) + 1;
  }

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

absl::StatusOr<v1::WhyResponse> Why(const IndexedRun& run,
                                    const std::string& target, Page page) {
  CANON_ASSIGN_OR_RETURN(const std::vector<OpId> ops,
                         FindOutputOps(run, Target(target)));
  v1::WhyResponse response;
  AnswerPager pager(std::move(page));
  while (pager.Next(ops.size())) {
    const OpId op = ops[pager.answer()];
    const Origins origins = OriginsOf(run, op);
    v1::Ancestry& ancestry = *response.add_ancestries();
    *ancestry.mutable_op() = Quote(run, DescribeOp(run, op));
    pager.Add(origins.list, ancestry.mutable_origins(),
              [&](const Origin& each) {
                v1::Origin origin = DescribeOrigin(run, each);
                *origin.mutable_op() = Quote(run, origin.op());
                return origin;
              });
    pager.Add(origins.steps, ancestry.mutable_steps(),
              [&](uint32_t step) { return DescribeStepBriefly(run, step); });
  }
  response.set_next_page_token(pager.next_token());
  return response;
}

absl::StatusOr<v1::FateResponse> Fate(const IndexedRun& run,
                                      const std::string& target, Page page,
                                      size_t max_steps) {
  CANON_ASSIGN_OR_RETURN(const std::vector<OpId> ops,
                         Target(target).FindInputOps(run));
  v1::FateResponse response;
  AnswerPager pager(std::move(page));
  while (pager.Next(ops.size())) {
    const OpId op = ops[pager.answer()];
    const bool is_limited = max_steps != 0 && max_steps <= pager.items_needed();
    Descendants found =
        DescendantsOf(run, op, is_limited ? max_steps : pager.items_needed());
    // The hidden body of a new op would only repeat that op.
    std::erase_if(found.ops, [&](OpId each) {
      return each != op && run.op(each)->output().implicit();
    });
    v1::Descent& descent = *response.add_descents();
    *descent.mutable_op() = Quote(run, DescribeOp(run, op));
    descent.set_fate(FateOf(run, op));
    descent.set_inferred(found.inferred);
    descent.set_more_steps(is_limited && found.has_more_steps);
    pager.Add(found.ops, descent.mutable_descendants(),
              [&](OpId each) { return Quote(run, DescribeOp(run, each)); });
    pager.Add(found.steps, descent.mutable_steps(),
              [&](uint32_t step) { return DescribeStepBriefly(run, step); });
  }
  response.set_next_page_token(pager.next_token());
  return response;
}

absl::StatusOr<v1::WhyNotResponse> WhyNot(
    const IndexedRun& run, const std::string& target, Page page,
    absl::FunctionRef<
        absl::StatusOr<std::vector<v1::Attempt>>(std::vector<uint32_t>)>
        replay) {
  CANON_ASSIGN_OR_RETURN(const std::vector<OpId> ops,
                         Target(target).FindInputOps(run));
  CANON_ASSIGN_OR_RETURN(const std::vector<v1::Attempt> attempts, replay(ops));
  v1::WhyNotResponse response;
  for (int64_t at = page.start(); at < std::ssize(attempts) && page.Admits(at);
       ++at) {
    v1::Attempt& attempt = *response.add_attempts() = attempts[at];
    if (!std::ranges::binary_search(ops, static_cast<OpId>(attempt.op().id())))
      return absl::InternalError("a replay gave an attempt on another op");
    *attempt.mutable_op() = Quote(run, DescribeOp(run, attempt.op().id()));
    page.Count(attempt);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
