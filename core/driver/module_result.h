// How the work on one module ends, or one phase of it. It is a plain value.

#ifndef CANON_CORE_DRIVER_MODULE_RESULT_H_
#define CANON_CORE_DRIVER_MODULE_RESULT_H_

#include <variant>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/driver/executor.h"

namespace canon {

// A used context may have treated the module otherwise than a new one would.
struct RetryInBlankContext {};

// After any outcome the execution goes on with the next module. A fault,
// RetrySerially or an error status ends the execution.
using ModuleResult = std::variant<v1::Outcome, RetryInBlankContext,
                                  record::Fault, RetrySerially, absl::Status>;

inline bool IsOk(const ModuleResult& result) {
  const auto* outcome = std::get_if<v1::Outcome>(&result);
  return outcome != nullptr && *outcome == v1::OUTCOME_OK;
}

inline absl::Status NestingError(int limit) {
  return absl::ResourceExhaustedError(
      absl::StrCat("the input nests more than ", limit,
                   " levels deep, which is the server's --max-nesting"));
}

}  // namespace canon

#endif  // CANON_CORE_DRIVER_MODULE_RESULT_H_
