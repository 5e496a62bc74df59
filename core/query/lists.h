// Lists a run's steps and fusions, a page at a time.

#ifndef CANON_CORE_QUERY_LISTS_H_
#define CANON_CORE_QUERY_LISTS_H_

#include "canon/v1/trace_service.pb.h"
#include "core/query/page.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

// A page's position is the number of steps before it.
v1::ListStepsResponse ListSteps(const record::Run& run,
                                const v1::StepFilter& filter, Page page,
                                const Snapshots& snapshots = {});

v1::ListFusionsResponse ListFusions(const record::Run& run, Page page);

struct InlineTraceOptions {
  bool fusions;
  bool steps;
  int first_step;
};

// Returns the part of `run` that goes into its response.
v1::Trace InlineTrace(const record::Run& run, const InlineTraceOptions& options,
                      const Snapshots& snapshots);

}  // namespace canon

#endif  // CANON_CORE_QUERY_LISTS_H_
