#include "server/query/build_statistics.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/query/coverage.h"
#include "core/query/pattern_changes.h"
#include "proto/messages/checks.h"
#include "support/status_macros.h"

namespace canon {

absl::StatusOr<v1::GetPatternStatsResponse> GetPatternStats(
    RunSearch& search, const v1::RunFilter& filter, Page page) {
  std::map<std::string, v1::PatternCount> by_name;
  std::optional<CheckTally> checks;
  CANON_RETURN_IF_ERROR(search.ForEachOfBuild(
      filter, Store::Detail::kUsage, [&](const Store::Listed& run) {
        for (const auto& [name, steps] : StepsByPattern(run.usage)) {
          v1::PatternCount& count = by_name[name];
          count.set_steps(count.steps() + steps);
          count.set_runs(count.runs() + 1);
        }
        if (run.info.summary().has_checks())
          (checks ? *checks : checks.emplace())
              .Add(run.info.summary().checks());
      }));
  std::vector<v1::PatternCount> counts;
  counts.reserve(by_name.size());
  for (const auto& [name, count] : by_name)
    counts.emplace_back(count).set_pattern(name);
  std::ranges::sort(counts, {}, [](const v1::PatternCount& count) {
    return std::pair(-count.steps(), std::string_view(count.pattern()));
  });

  v1::GetPatternStatsResponse response;
  if (page.start() == 0 && checks)
    *response.mutable_checks() = checks->Summary();
  page.Fill(counts, *response.mutable_patterns());
  response.set_next_page_token(page.next_token());
  return response;
}

absl::StatusOr<v1::GetCoverageResponse> GetCoverage(RunSearch& search,
                                                    const v1::RunFilter& filter,
                                                    Page page) {
  v1::GetCoverageResponse response;
  CoverageTally tally;
  CANON_RETURN_IF_ERROR(search.ForEachOfBuild(
      filter, Store::Detail::kUsage, [&](const Store::Listed& run) {
        if (run.has_whole_usage) {
          tally.Add(run.info, run.usage);
          response.set_runs(response.runs() + 1);
        } else {
          response.set_older_runs(response.older_runs() + 1);
        }
      }));
  if (page.start() > 0) response.Clear();
  page.Fill(tally.Finish(search.catalog()), *response.mutable_patterns());
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
