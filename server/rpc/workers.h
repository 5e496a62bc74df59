// The threads that run the engine, and the queue before them. Thread-safe.

#ifndef CANON_SERVER_RPC_WORKERS_H_
#define CANON_SERVER_RPC_WORKERS_H_

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"

namespace canon {

class Workers {
 public:
  struct Options {
    int count = 1;
    size_t stack_bytes = 0;
    size_t max_queued_bytes = 0;
  };

  static absl::StatusOr<std::unique_ptr<Workers>> Start(Options options);

  // No call of Run may be under way.
  ~Workers();

  // Runs `work` on a worker and waits for it. Fails instead if the queue has no
  // room for `bytes` more, or if `interruption` fails before a worker is free.
  absl::Status Run(const std::function<void()>& work, size_t bytes,
                   const std::function<absl::Status()>& interruption);

 private:
  struct Job;

  explicit Workers(Options options) : options_(options) {}

  void Serve();

  const Options options_;
  std::vector<pthread_t> threads_;

  absl::Mutex mutex_;
  absl::CondVar has_job_;
  std::list<Job*> queue_ ABSL_GUARDED_BY(mutex_);
  size_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_WORKERS_H_
