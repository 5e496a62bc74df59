// One execution of a job in this process, from its input to its answer.

#ifndef CANON_CORE_DRIVER_EXECUTE_H_
#define CANON_CORE_DRIVER_EXECUTE_H_

#include "absl/status/statusor.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/driver/executor.h"
#include "core/driver/job.h"
#include "core/trace/packer.h"
#include "core/trace/tracer.h"

namespace canon {

// The trace of one execution. It is not thread-safe.
struct Recording {
  // See Tracer::Options for the arguments.
  Recording(const Job& job, SnapshotRequest snapshots,
            Observer* observer = nullptr);

  Packer packer;  // It owns the run.
  Tracer tracer;
};

// Does now what the first pipeline would have to do. The processes that are
// forked from this one are then spared it.
void PrepareProcess();

// Runs every module of `job`, and leaves the trace in `recording` unless that
// is null. The answer has no trace and no run yet.
absl::StatusOr<ExecutionResult> RunModules(CompilerInstance& compiler,
                                           const Job& job,
                                           const record::Plan& plan,
                                           const Environment& environment,
                                           Recording* recording);

// Does the same, and traces it if the job asks for that.
absl::StatusOr<ExecutionResult> Execute(CompilerInstance& compiler,
                                        const Job& job,
                                        const record::Plan& plan,
                                        const Environment& environment);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_EXECUTE_H_
