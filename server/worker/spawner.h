// Makes worker processes, by forking a spawner that has the engine ready.
//
// The server cannot fork itself: it has threads, and holds secrets. Starting
// the program anew costs far more than a fork, so only the spawner is started
// that way. It forks twice, and the server adopts the orphan. So a worker is
// the server's own child, and outlives the spawner. Thread-safe.

#ifndef CANON_SERVER_WORKER_SPAWNER_H_
#define CANON_SERVER_WORKER_SPAWNER_H_

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "support/descriptor.h"

namespace canon {

// The first argument that makes the program a spawner, which calls RunSpawner.
inline constexpr char kSpawnerFlag[] = "--worker";

struct EngineOptions;
// Returns only if it cannot begin.
absl::Status RunSpawner(const EngineOptions& options);

class Spawner {
 public:
  explicit Spawner(std::vector<std::string> command)
      : command_(std::move(command)) {}
  ~Spawner();

  // Starts a worker that holds copies of both descriptors. The caller reaps it.
  // Fails with ABORTED if the spawner has died; the next call starts another.
  absl::StatusOr<pid_t> Fork(const Descriptor& socket,
                             const Descriptor& vitals);

 private:
  absl::Status Start() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void End() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::vector<std::string> command_;
  absl::Mutex mutex_;
  pid_t pid_ ABSL_GUARDED_BY(mutex_) = 0;
  Descriptor line_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_SPAWNER_H_
