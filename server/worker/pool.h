// Workers that are warm, sandboxed processes. A thread keeps up their number,
// so a request waits for a new one only if it has lost its own.

#ifndef CANON_SERVER_WORKER_POOL_H_
#define CANON_SERVER_WORKER_POOL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/worker/watchdog.h"
#include "server/worker/workers.h"

namespace canon {

struct PoolOptions {
  int count = 1;
  Watchdog::Limits limits = {};
  // A worker that holds more after a request is replaced.
  int64_t recycle_bytes = int64_t{512} << 20;
  // A program that calls RunSpawner when its first argument is kSpawnerFlag,
  // and its further arguments.
  std::vector<std::string> command = {"/proc/self/exe"};
  // Hears why a worker was lost: "crash", "hang", "out-of-memory", "killed",
  // "interrupted" or "recycled". Is called from any thread.
  std::function<void(const std::string&)> on_loss = [](const std::string&) {};
};

// Fails if not even one worker starts.
absl::StatusOr<std::unique_ptr<Workers>> StartWorkerPool(PoolOptions options);

}  // namespace canon

#endif  // CANON_SERVER_WORKER_POOL_H_
