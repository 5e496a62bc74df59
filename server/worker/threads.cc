#include "server/worker/threads.h"

#include <optional>

#include "llvm/Support/thread.h"

namespace canon {
namespace {

class ThreadLease final : public Lease {
 public:
  explicit ThreadLease(Engine& engine) : engine_(engine) {}

  absl::StatusOr<JobReply> Perform(const worker::Job& job,
                                   const google::protobuf::Message& subject,
                                   const Interruption& interruption) override {
    JobReply reply;
    // The caller's own stack is too small.
    llvm::thread(std::optional<unsigned>(kEngineStackBytes), [&] {
      reply = PerformJob(engine_, job, subject, {.interruption = interruption});
    }).join();
    return reply;
  }

 private:
  Engine& engine_;
};

class WorkerThreads final : public Workers {
 public:
  explicit WorkerThreads(Engine& engine) : engine_(engine) {}

  std::unique_ptr<Lease> Take() override {
    return std::make_unique<ThreadLease>(engine_);
  }

  std::vector<pid_t> Pids() override { return {}; }

 private:
  Engine& engine_;
};

}  // namespace

std::unique_ptr<Workers> MakeWorkerThreads(Engine& engine) {
  return std::make_unique<WorkerThreads>(engine);
}

}  // namespace canon
