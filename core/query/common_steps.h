// Finds where two runs diverge.

#ifndef CANON_CORE_QUERY_COMMON_STEPS_H_
#define CANON_CORE_QUERY_COMMON_STEPS_H_

#include "core/trace/run_reader.h"

namespace canon {

// Returns how many steps agree from the start. See DiffRunsResponse.
int CountCommonSteps(const RunReader& first, const RunReader& second,
                     bool same_input);

}  // namespace canon

#endif  // CANON_CORE_QUERY_COMMON_STEPS_H_
