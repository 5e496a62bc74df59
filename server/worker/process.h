// The server's hold on one worker process, which it kills when destroyed. Not
// thread-safe.

#ifndef CANON_SERVER_WORKER_PROCESS_H_
#define CANON_SERVER_WORKER_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/worker/channel.h"
#include "server/worker/job.h"
#include "server/worker/spawner.h"
#include "server/worker/vitals.h"
#include "server/worker/watchdog.h"
#include "server/worker/workers.h"
#include "support/descriptor.h"

namespace canon {

class WorkerProcess {
 public:
  // The job's fault, or nothing if the worker was killed or stopped by others.
  using Death = std::optional<record::Fault>;

  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(Spawner& spawner);

  WorkerProcess(pid_t pid, Descriptor socket, SharedVitals vitals);
  ~WorkerProcess();

  pid_t pid() const { return pid_; }

  // The memory that it does not share, as of the end of its last job.
  int64_t private_bytes() const { return private_bytes_; }

  bool is_used() const { return is_used_; }

  // Whether it has died or been stopped between jobs.
  bool IsLost() const;

  // Fails with the error of `interruption`. After anything but an answer the
  // worker is dead.
  absl::StatusOr<std::variant<JobReply, Death>> Perform(
      const Channel::Letter& job, const Watchdog::Limits& limits,
      const Interruption& interruption);

 private:
  Watchdog::Reading Measure() const;
  bool IsStopped() const;
  int End();
  Death Autopsy(int status) const;

  const pid_t pid_;
  bool is_used_ = false;
  bool reaped_ = false;
  Channel channel_;
  const SharedVitals vitals_;
  const Descriptor memory_file_;
  int64_t private_bytes_ = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_PROCESS_H_
