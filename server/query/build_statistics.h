// Answers the questions that add up the runs of one build.

#ifndef CANON_SERVER_QUERY_BUILD_STATISTICS_H_
#define CANON_SERVER_QUERY_BUILD_STATISTICS_H_

#include "absl/status/statusor.h"
#include "canon/v1/trace_service.pb.h"
#include "core/query/page.h"
#include "server/query/run_search.h"

namespace canon {

absl::StatusOr<v1::GetPatternStatsResponse> GetPatternStats(
    RunSearch& search, const v1::RunFilter& filter, Page page);

absl::StatusOr<v1::GetCoverageResponse> GetCoverage(RunSearch& search,
                                                    const v1::RunFilter& filter,
                                                    Page page);

}  // namespace canon

#endif  // CANON_SERVER_QUERY_BUILD_STATISTICS_H_
