// One group of functions as a job of its own, in this process.

#ifndef CANON_CORE_DRIVER_EXECUTE_GROUP_H_
#define CANON_CORE_DRIVER_EXECUTE_GROUP_H_

#include "absl/status/statusor.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/driver/executor.h"
#include "core/driver/job.h"

namespace canon {

// The input of `job` is the group's text. See Executor::ExecuteGroup.
absl::StatusOr<GroupExecutionResult> ExecuteGroup(
    CompilerInstance& compiler, const Job& job, const record::Group& group,
    const Environment& environment);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_EXECUTE_GROUP_H_
