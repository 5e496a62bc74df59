// Picks the part of a run that goes into its response.

#ifndef CANON_CORE_QUERY_INLINE_TRACE_H_
#define CANON_CORE_QUERY_INLINE_TRACE_H_

#include "canon/v1/trace.pb.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

struct InlineTraceOptions {
  bool fusions;
  bool steps;
  int first_step;
};

// Its page tokens are those of core/query/lists.h.
v1::Trace InlineTrace(const record::Run& run, const InlineTraceOptions& options,
                      const Snapshots& snapshots);

}  // namespace canon

#endif  // CANON_CORE_QUERY_INLINE_TRACE_H_
