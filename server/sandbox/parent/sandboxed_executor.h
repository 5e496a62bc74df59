// The executor that runs MLIR in a worker process. If the job kills its worker,
// the result is a fault, and the next execution gets another worker.
//
// It leases a worker from the pool for as long as it lives. It borrows the
// pool, and is not thread-safe.

#ifndef CANON_SERVER_SANDBOX_PARENT_SANDBOXED_EXECUTOR_H_
#define CANON_SERVER_SANDBOX_PARENT_SANDBOXED_EXECUTOR_H_

#include "core/driver/executor.h"
#include "core/rewrite/interruption.h"
#include "server/sandbox/messages.pb.h"
#include "server/sandbox/parent/worker_pool.h"

namespace canon {

class SandboxedExecutor final : public Executor {
 public:
  SandboxedExecutor(WorkerPool& pool, Interruption interruption, int threads);
  ~SandboxedExecutor() override;

  absl::StatusOr<ExecutionResult> Execute(const Job& job,
                                          const record::Plan& plan) override;
  absl::StatusOr<GroupExecutionResult> ExecuteGroup(
      const Job& job, const record::Group& group) override;
  absl::StatusOr<Snapshots> Replay(const record::PackedRun& run,
                                   const SnapshotRequest& wanted) override;
  absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
      const record::PackedRun& run, const AttemptQuery& query) override;

 private:
  absl::StatusOr<sandbox::Reply> PerformReplay(const sandbox::Task& task,
                                               const record::PackedRun& run);

  // If the worker dies, the reply is made up from its crash record.
  absl::StatusOr<sandbox::Reply> Perform(const sandbox::Task& task,
                                         const Job& job,
                                         const google::protobuf::Message& body,
                                         google::protobuf::Message& response);

  WorkerPool& pool_;
  const Interruption interruption_;
  const int threads_;
  WorkerPool::Process worker_;
  // This says whether the worker has served another request.
  bool is_second_hand_;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_PARENT_SANDBOXED_EXECUTOR_H_
