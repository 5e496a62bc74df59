#include "core/query/diff_runs.h"

#include <map>
#include <string>
#include <utility>

#include "core/query/common_steps.h"
#include "core/query/describe.h"
#include "core/trace/step_names.h"

namespace canon {
namespace {

std::map<std::string, int64_t> CountStepsByName(const IndexedRun& run) {
  std::map<std::string, int64_t> counts;
  const index::Outline outline = run.ReadOutline();
  for (const index::StepClass& each : outline.classes()) {
    if (IsPatternOrFold(each.kind()) && !each.rolled_back())
      counts[StepName(each.kind(), each.pattern(), each.op())] += each.steps();
  }
  return counts;
}

}  // namespace

v1::DiffRunsResponse DiffRuns(const IndexedRun& first,
                              const IndexedRun& second) {
  const auto have_same = [&](Side side) {
    return first.text(side).hash() == second.text(side).hash();
  };
  v1::DiffRunsResponse response;
  response.set_same_input(have_same(Side::kInput));
  response.set_same_output(have_same(Side::kOutput));
  const int common = CountCommonSteps(first, second, response.same_input());
  response.set_common_steps(common);

  std::map<std::string, int64_t> first_counts = CountStepsByName(first);
  std::map<std::string, int64_t> second_counts = CountStepsByName(second);
  // Both sides list the same patterns, with a zero where one never fired.
  for (const auto& [name, count] : first_counts) second_counts[name];
  for (const auto& [name, count] : second_counts) first_counts[name];

  const auto describe = [&](const IndexedRun& run, const auto& counts,
                            v1::DiffRunsResponse::Side& side) {
    *side.mutable_run() = run.info();
    if (std::cmp_less(common, run.steps_size())) {
      *side.mutable_next_step() = DescribeStepBriefly(run, common + 1);
    }
    for (const auto& [name, count] : counts) {
      if (first_counts[name] == second_counts[name]) continue;
      v1::PatternCount& entry = *side.add_patterns();
      entry.set_pattern(name);
      entry.set_steps(count);
      entry.set_runs(count > 0 ? 1 : 0);
    }
  };
  describe(first, first_counts, *response.mutable_first());
  describe(second, second_counts, *response.mutable_second());
  return response;
}

}  // namespace canon
