// The executor that runs MLIR on the calling thread, which needs a stack of
// kEngineStackBytes. A crash ends the process, so the only faults that it
// returns are cycles and invalid IR.
//
// It borrows the compiler, and is not thread-safe.

#ifndef CANON_CORE_DRIVER_IN_PROCESS_EXECUTOR_H_
#define CANON_CORE_DRIVER_IN_PROCESS_EXECUTOR_H_

#include <utility>

#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/driver/execute.h"
#include "core/driver/execute_group.h"
#include "core/driver/executor.h"
#include "core/driver/replay.h"
#include "core/index/unpack.h"
#include "support/status_macros.h"

namespace canon {

class InProcessExecutor final : public Executor {
 public:
  InProcessExecutor(CompilerInstance& compiler, Environment environment)
      : compiler_(compiler), environment_(std::move(environment)) {}

  absl::StatusOr<ExecutionResult> Execute(const Job& job,
                                          const record::Plan& plan) override {
    return canon::Execute(compiler_, job, plan, environment_);
  }

  absl::StatusOr<GroupExecutionResult> ExecuteGroup(
      const Job& job, const record::Group& group) override {
    return canon::ExecuteGroup(compiler_, job, group, environment_);
  }

  absl::StatusOr<Snapshots> Replay(const record::PackedRun& packed,
                                   const SnapshotRequest& wanted) override {
    CANON_ASSIGN_OR_RETURN(const record::Run run, Unpack(packed));
    return canon::Replay(compiler_, run, wanted, environment_);
  }

  absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
      const record::PackedRun& packed, const AttemptQuery& query) override {
    CANON_ASSIGN_OR_RETURN(const record::Run run, Unpack(packed));
    return canon::ListAttempts(compiler_, run, query, environment_);
  }

 private:
  CompilerInstance& compiler_;
  const Environment environment_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_IN_PROCESS_EXECUTOR_H_
