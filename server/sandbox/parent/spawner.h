// Makes worker processes, by forking a spawner that has the engine ready.
//
// The server cannot fork itself: it has threads, and holds secrets. Starting
// the program anew costs far more than a fork, so only the spawner is started
// that way. It forks twice, and the server adopts the orphan. So a worker is
// the server's own child, and outlives the spawner. The class is thread-safe.

#ifndef CANON_SERVER_SANDBOX_PARENT_SPAWNER_H_
#define CANON_SERVER_SANDBOX_PARENT_SPAWNER_H_

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "support/descriptor.h"

namespace canon {

class Spawner {
 public:
  struct Started {
    std::string code_digest;
    absl::Status confinement;  // It says why there is none, if so.
  };

  struct Options {
    // This is a program that calls RunSpawner when its first argument is
    // kSpawnerFlag, followed by its further arguments.
    std::vector<std::string> command = {"/proc/self/exe"};
    // It hears of each spawner before that forks. An error refuses the spawner.
    std::function<absl::Status(const Started&)> on_start =
        [](const Started& started) { return started.confinement; };
  };

  explicit Spawner(Options options) : options_(std::move(options)) {}
  ~Spawner();

  // Starts a worker that holds copies of both descriptors. The caller reaps it.
  // Fails with ABORTED if the spawner has died; the next call starts another.
  absl::StatusOr<pid_t> Fork(const Descriptor& socket,
                             const Descriptor& crash_record);

 private:
  absl::Status Start() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Receive(void* data, size_t size)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void End() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  absl::Mutex mutex_;
  pid_t pid_ ABSL_GUARDED_BY(mutex_) = 0;
  Descriptor socket_ ABSL_GUARDED_BY(mutex_);
  // A spawner that could not work is not started again until `next_start_`.
  absl::Status refusal_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_start_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  bool adopts_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_PARENT_SPAWNER_H_
