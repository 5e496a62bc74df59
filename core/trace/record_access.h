// Looks up the ops, steps and strings of a recorded run by their numbers.

#ifndef CANON_CORE_TRACE_RECORD_ACCESS_H_
#define CANON_CORE_TRACE_RECORD_ACCESS_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/trace/record.pb.h"

namespace canon {

inline const record::Op& OpAt(const record::Run& run, uint32_t op) {
  return run.ops(static_cast<int>(op));
}

inline record::Op& MutableOpAt(record::Run& run, uint32_t op) {
  return *run.mutable_ops(static_cast<int>(op));
}

inline const record::Step& StepAt(const record::Run& run, int64_t number) {
  return run.steps(static_cast<int>(number - 1));
}

inline size_t CountOps(const record::Step& step) {
  return step.created_size() + step.modified_size() + step.replaced_size() +
         step.erased_size();
}

inline const std::string& StringAt(const record::Run& run, uint32_t index) {
  return run.strings(static_cast<int>(index));
}

}  // namespace canon

#endif  // CANON_CORE_TRACE_RECORD_ACCESS_H_
