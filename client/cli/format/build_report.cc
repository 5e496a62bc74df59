#include "client/cli/format/build_report.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"
#include "proto/messages/enum_words.h"

namespace canon::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;
using Files = std::vector<const v1::FileDifference*>;

std::string Heading(const v1::FileDifference& file, size_t files) {
  const std::string count = Count(static_cast<int64_t>(files), "file");
  switch (file.difference()) {
    case v1::DIFFERENCE_STEP:
      return absl::StrCat(file.pattern(), ": the first difference in ", count);
    case v1::DIFFERENCE_RESULT:
      return "the same steps, with another result: " + count;
    case v1::DIFFERENCE_INPUT:
      return "another input: " + count;
    case v1::DIFFERENCE_ONLY_IN_BASE:
      return "only in the base: " + count;
    default:
      return "only in the new build: " + count;
  }
}

std::string FormatFile(const v1::FileDifference& file) {
  std::string text = "  " + Table({{file.file()}});
  if (!file.has_base() || !file.has_new_()) return text;
  for (const auto& [name, side] :
       {std::pair("base", &file.base()), std::pair("new ", &file.new_())}) {
    absl::StrAppend(&text, "    ", name, " ", side->run_id());
    if (side->outcome() != v1::OUTCOME_OK)
      absl::StrAppend(&text, ", ", ToWord(side->outcome()));
    if (file.difference() != v1::DIFFERENCE_STEP) {
      text += "\n";
    } else {
      text += side->has_next_step() ? ": " + FormatStep(side->next_step())
                                    : ": no more steps\n";
    }
  }
  return text;
}

std::string FormatFiles(const List<v1::FileDifference>& files) {
  std::map<std::pair<v1::Difference, std::string>, Files> by_cause;
  for (const v1::FileDifference& file : files)
    by_cause[{file.difference(), file.pattern()}].push_back(&file);
  std::vector<Files> groups;
  groups.reserve(by_cause.size());
  for (auto& [cause, group] : by_cause) groups.push_back(std::move(group));
  std::ranges::sort(groups, {}, [](const Files& group) {
    return std::tuple(group[0]->difference(), -std::ssize(group),
                      group[0]->pattern());
  });
  std::string text;
  for (const Files& group : groups) {
    absl::StrAppend(&text, "\n", Heading(*group[0], group.size()), "\n");
    for (const v1::FileDifference* file : group) text += FormatFile(*file);
  }
  return text;
}

std::string FormatChanges(const v1::CompareBuildsResponse& comparison) {
  const bool has_times = comparison.profiled_files() > 0;
  Rows rows = {{"PATTERN", "BASE STEPS", "NEW STEPS", "CHANGE"}};
  if (has_times) rows[0].insert(rows[0].end(), {"BASE MS", "NEW MS"});
  for (const v1::PatternChange& each : comparison.patterns()) {
    rows.push_back(
        {each.pattern(), absl::StrCat(each.base_steps()),
         absl::StrCat(each.new_steps()),
         absl::StrFormat("%+d", each.new_steps() - each.base_steps())});
    if (!has_times) continue;
    rows.back().insert(rows.back().end(), {Milliseconds(each.base_time()),
                                           Milliseconds(each.new_time()),
                                           each.slower() ? "slower" : ""});
  }
  const std::string patterns =
      rows.size() > 1 ? Table(rows) : "each pattern fires as often as before\n";
  if (!has_times) {
    return patterns +
           "to compare times too, run both builds with --profile-patterns\n";
  }
  Rows passes = {{"PASS", "BASE MS", "NEW MS"}};
  for (const v1::PassChange& each : comparison.passes()) {
    passes.push_back({each.pass(), Milliseconds(each.base_time()),
                      Milliseconds(each.new_time())});
  }
  return absl::StrCat(patterns, "\n", Table(passes), "the times are those of ",
                      Count(comparison.profiled_files(), "file"), "\n");
}

}  // namespace

std::string FormatComparison(const v1::CompareBuildsResponse& comparison) {
  const int64_t differing = std::ranges::count_if(
      comparison.files(),
      [](const auto& file) { return file.has_base() && file.has_new_(); });
  return absl::StrCat(
      "of ", Count(comparison.common_files(), "file"), " in both builds, ",
      differing, differing == 1 ? " has" : " have", " another output\n",
      FormatFiles(comparison.files()), "\n", FormatChanges(comparison));
}

std::string FormatCoverage(const v1::GetCoverageResponse& coverage) {
  Rows patterns = {
      {"PASS", "DIALECT", "PATTERN", "COVERAGE", "STEPS", "RUNS TRIED"}};
  std::map<std::pair<std::string, std::string>, std::map<v1::Coverage, int>>
      sums;
  for (const v1::PatternCoverage& each : coverage.patterns()) {
    const std::string dialect =
        each.dialect().empty() ? "(any)" : each.dialect();
    patterns.push_back({each.pass(), dialect, each.pattern(),
                        ToWord(each.coverage()), absl::StrCat(each.steps()),
                        absl::StrCat(each.tried_runs())});
    ++sums[{each.pass(), dialect}][each.coverage()];
  }
  // The sums come last, where a terminal still shows them.
  Rows totals = {{"PASS", "DIALECT", "FIRED", "ONLY TRIED", "NEVER TRIED"}};
  for (auto& [place, counts] : sums) {
    totals.push_back({place.first, place.second,
                      absl::StrCat(counts[v1::COVERAGE_FIRED]),
                      absl::StrCat(counts[v1::COVERAGE_ONLY_TRIED]),
                      absl::StrCat(counts[v1::COVERAGE_NEVER_TRIED])});
  }
  return absl::StrCat(
      sums.empty() ? "" : Table(patterns) + "\n" + Table(totals),
      Count(coverage.patterns_size(), "pattern"), " in ",
      Count(coverage.runs(), "run"),
      coverage.older_runs() == 0
          ? ""
          : "; left out " + Count(coverage.older_runs(), "run") +
                " of an older version, which recorded no attempts",
      "\n");
}

}  // namespace canon::cli
