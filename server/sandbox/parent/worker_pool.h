// The warm, sandboxed worker processes of a server.
//
// A thread keeps up their number, so a request waits for a new worker only if
// it has lost its own. The pool is thread-safe.

#ifndef CANON_SERVER_SANDBOX_PARENT_WORKER_POOL_H_
#define CANON_SERVER_SANDBOX_PARENT_WORKER_POOL_H_

#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/sandbox/parent/spawner.h"
#include "server/sandbox/parent/watchdog.h"
#include "server/sandbox/parent/worker_process.h"

namespace canon {

class WorkerPool {
 public:
  using Process = std::unique_ptr<WorkerProcess>;

  struct Options {
    int count = 1;
    Watchdog::Limits limits = {};
    // A worker that holds more after a request is replaced.
    int64_t recycle_bytes = int64_t{512} << 20;
    Spawner::Options spawner = {};
    // It hears, on any thread, why a worker was lost: "crash", "hang",
    // "out-of-memory", "killed", "interrupted" or "recycled".
    std::function<void(const std::string&)> on_loss = [](const std::string&) {};
  };

  // Fails if not even one worker starts.
  static absl::StatusOr<std::unique_ptr<WorkerPool>> Start(Options options);

  explicit WorkerPool(Options options);
  ~WorkerPool();

  const Watchdog::Limits& limits() const { return options_.limits; }
  std::vector<pid_t> Pids();

  // Begins a lease, and returns an idle worker or else null. It is for the
  // caller to hold no more leases than there are workers.
  Process Take();
  // Trades a lease's worker for an idle one that has never been used. If there
  // is none, it ends the worker that has been idle longest, and returns null.
  Process ExchangeForUnused(Process process);
  // Starts a worker for a lease that has none. It fails with UNAVAILABLE.
  absl::StatusOr<Process> StartProcess();
  // Takes back a worker that is of no more use. The lease goes on.
  void Retire(Process process, const std::string& reason);
  // Does the same for a worker whose end is no loss, and so is not reported.
  void Discard(Process process);
  // Ends a lease. `process` is null if the lease has no worker.
  void Return(Process process);

 private:
  void Maintain();
  void DiscardLocked(Process process) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Process TakeLost() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  Spawner spawner_;
  absl::Mutex mutex_;
  absl::CondVar has_work_;
  absl::CondVar start_ended_;
  // The last one used comes last and is taken first, as its contexts are warm.
  std::deque<Process> idle_ ABSL_GUARDED_BY(mutex_);
  std::vector<Process> retired_ ABSL_GUARDED_BY(mutex_);
  std::set<pid_t> pids_ ABSL_GUARDED_BY(mutex_);
  int leases_ ABSL_GUARDED_BY(mutex_) = 0;
  bool starting_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread maintainer_;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_PARENT_WORKER_POOL_H_
