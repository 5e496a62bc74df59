// Names the steps of a run.

#ifndef CANON_CORE_TRACE_STEP_NAMES_H_
#define CANON_CORE_TRACE_STEP_NAMES_H_

#include <cstdint>
#include <map>
#include <string>

#include "core/trace/record.pb.h"
#include "core/trace/record_access.h"

namespace canon {

inline const std::string& OpName(const record::Run& run, uint32_t op) {
  return StringAt(run, OpAt(run, op).name());
}

// Returns the step's pattern or pass, "fold:OP", or else its kind, such as
// "constant-merge".
std::string StepName(const record::Run& run, const record::Step& step);

// Counts the steps of each pattern and folder, by StepName.
std::map<std::string, int64_t> CountPatterns(const record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_TRACE_STEP_NAMES_H_
