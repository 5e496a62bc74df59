#include "proto/messages/checks.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "proto/messages/enum_words.h"

namespace canon {
namespace {

void AddCounts(const v1::VerdictCounts& more, v1::VerdictCounts& sum) {
  sum.set_proved(sum.proved() + more.proved());
  sum.set_tested(sum.tested() + more.tested());
  sum.set_refuted(sum.refuted() + more.refuted());
  sum.set_not_checked(sum.not_checked() + more.not_checked());
}

std::string DescribeGap(const v1::Check& check) {
  switch (check.gap()) {
    case v1::CHECK_GAP_NO_SEMANTICS:
      return "no semantics for " +
             absl::StrJoin(check.ops_without_semantics(), ", ");
    case v1::CHECK_GAP_UNSUPPORTED:
      return "a type or a signature is beyond the checker";
    case v1::CHECK_GAP_TOO_LARGE:
      return "the code is too large, or runs too long";
    case v1::CHECK_GAP_NO_VALID_INPUT:
      return "no input was found on which the changed code is defined";
    case v1::CHECK_GAP_FASTMATH:
      return "fastmath flags let values differ";
    case v1::CHECK_GAP_INCONCLUSIVE:
      return "values may differ, but no run of the function shows that this "
             "step is wrong";
    default:
      return "the IR was not valid, or the checker failed";
  }
}

}  // namespace

void CheckTally::Add(const std::string& pattern, const v1::Check& check) {
  v1::VerdictCounts one;
  one.set_proved(check.verdict() == v1::VERDICT_PROVED ? 1 : 0);
  one.set_tested(check.verdict() == v1::VERDICT_TESTED ? 1 : 0);
  one.set_refuted(check.verdict() == v1::VERDICT_REFUTED ? 1 : 0);
  one.set_not_checked(check.verdict() == v1::VERDICT_NOT_CHECKED ? 1 : 0);
  AddCounts(one, all_);
  if (!pattern.empty()) AddCounts(one, by_pattern_[pattern]);
  for (const std::string& op : check.ops_without_semantics()) ++missing_[op];
}

void CheckTally::Add(const v1::CheckSummary& summary) {
  AddCounts(summary.verdicts(), all_);
  for (const v1::PatternVerdicts& each : summary.patterns())
    AddCounts(each.verdicts(), by_pattern_[each.pattern()]);
  for (const v1::MissingSemantics& each : summary.missing_semantics())
    missing_[each.op()] += each.steps();
}

v1::CheckSummary CheckTally::Summary() const {
  constexpr size_t kMaxMissing = 100;
  v1::CheckSummary summary;
  *summary.mutable_verdicts() = all_;
  for (const auto& [pattern, counts] : by_pattern_) {
    v1::PatternVerdicts& entry = *summary.add_patterns();
    entry.set_pattern(pattern);
    *entry.mutable_verdicts() = counts;
  }
  std::vector<std::pair<std::string, int64_t>> missing(missing_.begin(),
                                                       missing_.end());
  std::ranges::sort(missing, {}, [](const auto& each) {
    return std::pair(-each.second, each.first);
  });
  missing.resize(std::min(missing.size(), kMaxMissing));
  for (const auto& [op, steps] : missing) {
    v1::MissingSemantics& entry = *summary.add_missing_semantics();
    entry.set_op(op);
    entry.set_steps(steps);
  }
  return summary;
}

std::string DescribeDifference(const v1::Counterexample& counterexample) {
  return "what " +
         (counterexample.function().empty() ? "the module"
                                            : "@" + counterexample.function()) +
         " computes";
}

std::vector<std::string> DescribeCounterexample(
    const v1::Counterexample& counterexample) {
  return {"inputs: " + (counterexample.inputs().empty()
                            ? "none"
                            : absl::StrJoin(counterexample.inputs(), "; ")),
          absl::StrCat("before: ", counterexample.what(), " is ",
                       counterexample.before()),
          absl::StrCat("after: ", counterexample.what(), " is ",
                       counterexample.after())};
}

std::string FormatCheck(const v1::Check& check) {
  switch (check.verdict()) {
    case v1::VERDICT_PROVED:
      return "proved";
    case v1::VERDICT_TESTED:
      return "tested";
    case v1::VERDICT_REFUTED:
      return "refuted: a miscompile";
    default:
      return "not checked: " + DescribeGap(check);
  }
}

std::string FormatCheckSummary(const v1::CheckSummary& summary) {
  constexpr int kMaxShown = 12;
  const v1::VerdictCounts& counts = summary.verdicts();
  std::string text = absl::StrFormat(
      "rewrites: %d proved, %d tested, %d refuted, %d not checked\n",
      counts.proved(), counts.tested(), counts.refuted(), counts.not_checked());
  const auto& missing = summary.missing_semantics();
  if (missing.empty()) return text;
  const auto format = [](std::string* out, const v1::MissingSemantics& each) {
    absl::StrAppend(out, each.op(), " (", each.steps(), ")");
  };
  return absl::StrCat(
      text, "ops without semantics: ",
      absl::StrJoin(missing.begin(),
                    missing.begin() + std::min(missing.size(), kMaxShown), ", ",
                    format),
      missing.size() > kMaxShown ? ", and more\n" : "\n");
}

std::optional<v1::CheckRewrites> ParseCheckRewrites(const std::string& word) {
  const auto modes = Words<v1::CheckRewrites>();
  const auto found = modes.find(word.empty() ? "warn" : word);
  return found == modes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace canon
