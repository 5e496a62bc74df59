// The server's hold on one worker process, which it kills when destroyed. It is
// not thread-safe.

#ifndef CANON_SERVER_SANDBOX_PARENT_WORKER_PROCESS_H_
#define CANON_SERVER_SANDBOX_PARENT_WORKER_PROCESS_H_

#include <sys/types.h>

#include <memory>
#include <optional>
#include <variant>

#include "absl/status/statusor.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/interruption.h"
#include "server/sandbox/channel.h"
#include "server/sandbox/crash_record.h"
#include "server/sandbox/parent/spawner.h"
#include "server/sandbox/parent/watchdog.h"
#include "support/descriptor.h"

namespace canon {

class WorkerProcess {
 public:
  struct Death {
    // There is none if someone else killed or stopped the worker.
    std::optional<record::Fault> fault = {};
    // See ProgressMarker::is_inconclusive.
    bool is_inconclusive = false;
  };

  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(Spawner& spawner);

  WorkerProcess(pid_t pid, Descriptor socket, SharedCrashRecord crash_record);
  ~WorkerProcess();

  pid_t pid() const { return pid_; }
  // This is the memory that it does not share, as of the end of its last task.
  int64_t private_bytes() const { return private_bytes_; }
  bool is_used() const { return is_used_; }

  // Returns whether it has died or been stopped between tasks.
  bool IsLost() const;

  // Sends a task and returns the reply. It fails with the error of
  // `interruption`. After anything but a reply, the worker is dead.
  absl::StatusOr<std::variant<Channel::Message, Death>> Perform(
      const Channel::Message& task, const Watchdog::Limits& limits,
      const Interruption& interruption);

 private:
  Watchdog::Reading Measure() const;
  bool IsStopped() const;
  int End();
  std::optional<record::Fault> ExplainAlarm(const Watchdog::Alarm& alarm) const;
  std::optional<record::Fault> ExplainExit(int status) const;

  const pid_t pid_;
  bool is_used_ = false;
  bool reaped_ = false;
  Channel channel_;
  const SharedCrashRecord crash_record_;
  const Descriptor memory_file_;
  int64_t private_bytes_ = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_PARENT_WORKER_PROCESS_H_
