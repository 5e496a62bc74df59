#include "core/driver/recovery_loop.h"

#include <utility>

#include "core/recovery/planner.h"
#include "support/status_macros.h"

namespace canon {

absl::StatusOr<Answer> RunWithRecovery(const Job& job, Executor& executor) {
  Planner planner;
  bool is_reproducible = true;
  while (true) {
    CANON_ASSIGN_OR_RETURN(ExecutionResult result,
                           executor.Execute(job, planner.plan()));
    if (auto* answer = std::get_if<Answer>(&result)) {
      answer->is_reproducible = is_reproducible;
      return std::move(*answer);
    }
    if (auto* fault = std::get_if<record::Fault>(&result)) {
      is_reproducible &= fault->cause() != v1::CAUSE_HANG &&
                         fault->cause() != v1::CAUSE_OUT_OF_MEMORY;
      CANON_RETURN_IF_ERROR(planner.Learn(std::move(*fault)));
    } else {
      planner.GoSerial();
    }
  }
}

}  // namespace canon
