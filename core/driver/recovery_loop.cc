#include "core/driver/recovery_loop.h"

#include <utility>

#include "core/driver/job.h"
#include "core/recovery/planner.h"
#include "support/status_macros.h"

namespace canon {

absl::StatusOr<Answer> RunWithRecovery(const Job& job, Executor& executor,
                                       bool is_serial) {
  Planner planner;
  if (is_serial) planner.GoSerial();
  bool met_limit = false;
  while (true) {
    CANON_ASSIGN_OR_RETURN(ExecutionResult result,
                           executor.Execute(job, planner.plan()));
    if (auto* answer = std::get_if<Answer>(&result)) {
      // An attempt that was only slow has run again with more time, and so has
      // left no mark on the answer.
      answer->is_reproducible =
          !met_limit || (answer->response.outcome() == v1::OUTCOME_OK &&
                         answer->response.recoveries().empty() &&
                         !planner.plan().is_untraced());
      return std::move(*answer);
    }
    if (auto* fault = std::get_if<record::Fault>(&result)) {
      met_limit |= fault->cause() == v1::CAUSE_HANG ||
                   fault->cause() == v1::CAUSE_OUT_OF_MEMORY;
      // Fused locations are built from the trace, so they cannot do without.
      if (job.trace.enabled && !job.output.fuse_locations &&
          planner.DropTraceFor(*fault))
        continue;
      CANON_RETURN_IF_ERROR(planner.Learn(std::move(*fault)));
    } else {
      planner.GoSerial();
    }
  }
}

}  // namespace canon
