// Finds what differs between two builds.

#ifndef CANON_SERVER_QUERY_COMPARE_BUILDS_H_
#define CANON_SERVER_QUERY_COMPARE_BUILDS_H_

#include "absl/status/statusor.h"
#include "canon/v1/builds.pb.h"
#include "core/query/page.h"
#include "server/query/run_indexes.h"
#include "server/query/run_search.h"

namespace canon {

// It opens only the runs whose digests differ, or that have none.
absl::StatusOr<v1::CompareBuildsResponse> CompareBuilds(
    RunSearch& search, RunIndexes& indexes, const Interruption& interruption,
    const v1::CompareBuildsRequest& request, Page page);

}  // namespace canon

#endif  // CANON_SERVER_QUERY_COMPARE_BUILDS_H_
