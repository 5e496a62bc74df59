// Describes how two runs differ.

#ifndef CANON_CORE_QUERY_DIFF_RUNS_H_
#define CANON_CORE_QUERY_DIFF_RUNS_H_

#include "canon/v1/trace_service.pb.h"
#include "core/index/indexed_run.h"

namespace canon {

v1::DiffRunsResponse DiffRuns(const IndexedRun& first,
                              const IndexedRun& second);

}  // namespace canon

#endif  // CANON_CORE_QUERY_DIFF_RUNS_H_
