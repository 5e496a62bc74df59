#include "server/rpc/backend.h"

#include <algorithm>
#include <optional>

#include "core/driver/in_process_executor.h"
#include "core/recovery/progress_marker.h"
#include "llvm/Support/thread.h"
#include "server/sandbox/parent/sandboxed_executor.h"

namespace canon {
namespace {

// Runs MLIR in the server, on a thread whose stack is larger than gRPC's.
class ServerThreadExecutor final : public Executor {
 public:
  ServerThreadExecutor(CompilerInstance& compiler,
                       const Interruption& interruption)
      : executor_(compiler,
                  {.progress = progress_, .interruption = interruption}) {}

  absl::StatusOr<ExecutionResult> Execute(const Job& job,
                                          const record::Plan& plan) override {
    return OnLargeStack([&] { return executor_.Execute(job, plan); });
  }

  absl::StatusOr<GroupExecutionResult> ExecuteGroup(
      const Job& job, const record::Group& group) override {
    return OnLargeStack([&] { return executor_.ExecuteGroup(job, group); });
  }

  absl::StatusOr<Snapshots> Replay(const record::PackedRun& run,
                                   const SnapshotRequest& wanted) override {
    return OnLargeStack([&] { return executor_.Replay(run, wanted); });
  }

  absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
      const record::PackedRun& run, const AttemptQuery& query) override {
    return OnLargeStack([&] { return executor_.ListAttempts(run, query); });
  }

 private:
  template <typename Work>
  static std::invoke_result_t<Work> OnLargeStack(Work work) {
    std::invoke_result_t<Work> result;
    llvm::thread(std::optional<unsigned>(kEngineStackBytes), [&] {
      result = work();
    }).join();
    return result;
  }

  ProgressMarker progress_;
  InProcessExecutor executor_;
};

}  // namespace

int Backend::Cores() {
  static const auto cores =
      static_cast<int>(llvm::hardware_concurrency().compute_thread_count());
  return cores;
}

std::unique_ptr<Executor> Backend::NewExecutor(
    const Interruption& interruption) const {
  if (workers == nullptr)
    return std::make_unique<ServerThreadExecutor>(compiler, interruption);
  // A request gets its own core, and those that no other request is using.
  return std::make_unique<SandboxedExecutor>(
      *workers, interruption, std::max(1, Cores() - queue.load().working + 1));
}

}  // namespace canon
