// The recovery loop. It runs no MLIR, so it outlives a worker that crashes.

#ifndef CANON_CORE_DRIVER_RECOVERY_LOOP_H_
#define CANON_CORE_DRIVER_RECOVERY_LOOP_H_

#include "absl/status/statusor.h"
#include "core/driver/executor.h"

namespace canon {

// Executes `job` until there is an answer. After each fault, the next execution
// leaves out the rewrite that is to blame, or narrows the search for it.
absl::StatusOr<Answer> RunWithRecovery(const Job& job, Executor& executor,
                                       bool is_serial = false);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_RECOVERY_LOOP_H_
