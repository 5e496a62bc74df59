// Describes a stored run, and lists its steps and fusions a page at a time.

#ifndef CANON_CORE_QUERY_LISTS_H_
#define CANON_CORE_QUERY_LISTS_H_

#include "canon/v1/trace_service.pb.h"
#include "core/index/indexed_run.h"
#include "core/query/page.h"
#include "core/query/pattern_query.h"
#include "core/trace/snapshots.h"

namespace canon {

// Leaves out the request.
v1::GetRunResponse AboutRun(const IndexedRun& run);

// A page's position is the number of steps before it. If it continues a step,
// the upper half counts that step's earlier ops. `pattern` stands for the
// filter's own.
v1::ListStepsResponse ListSteps(const IndexedRun& run,
                                const v1::StepFilter& filter,
                                const PatternQuery& pattern, Page page,
                                const Snapshots& snapshots = {});

v1::ListFusionsResponse ListFusions(const IndexedRun& run, Page page);

}  // namespace canon

#endif  // CANON_CORE_QUERY_LISTS_H_
