// Finds where two runs diverge.

#ifndef CANON_CORE_QUERY_COMPARE_H_
#define CANON_CORE_QUERY_COMPARE_H_

#include "canon/v1/trace_service.pb.h"
#include "core/trace/record.pb.h"

namespace canon {

// Returns how many steps agree from the start. See DiffRunsResponse.
int CountCommonSteps(const record::Run& first, const record::Run& second,
                     bool same_input);

v1::DiffRunsResponse DiffRuns(const record::Run& first,
                              const record::Run& second);

}  // namespace canon

#endif  // CANON_CORE_QUERY_COMPARE_H_
