#include "core/query/compare.h"

#include <algorithm>
#include <map>
#include <string>

#include "core/query/describe.h"
#include "core/trace/step_names.h"

namespace canon {

int CountCommonSteps(const record::Run& first, const record::Run& second,
                     bool same_input) {
  const auto agree = [&](const record::Step& a, const record::Step& b) {
    return StepName(first, a) == StepName(second, b) &&
           (same_input ? a.root() == b.root()
                       : OpName(first, a.root()) == OpName(second, b.root()));
  };
  const auto end = std::ranges::mismatch(first.steps(), second.steps(), agree);
  return static_cast<int>(end.in1 - first.steps().begin());
}

v1::DiffRunsResponse DiffRuns(const record::Run& first,
                              const record::Run& second) {
  v1::DiffRunsResponse response;
  response.set_same_input(first.request().input() == second.request().input());
  response.set_same_output(first.output_text() == second.output_text());
  const int common = CountCommonSteps(first, second, response.same_input());
  response.set_common_steps(common);

  std::map<std::string, int64_t> first_counts = CountPatterns(first);
  std::map<std::string, int64_t> second_counts = CountPatterns(second);
  // Both sides list the same patterns, with a zero where one never fired.
  for (const auto& [name, count] : first_counts) second_counts[name];
  for (const auto& [name, count] : second_counts) first_counts[name];

  const auto describe = [&](const record::Run& run, const auto& counts,
                            v1::DiffRunsResponse::Side& side) {
    *side.mutable_run() = run.info();
    if (common < run.steps_size()) {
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
