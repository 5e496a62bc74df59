// Answers that were computed before, or are being computed right now.
//
// It looks in memory, and then in the store, where an answer lives as long as
// the run that it was stored with. It borrows its arguments. Thread-safe.

#ifndef CANON_SERVER_CACHE_CACHE_H_
#define CANON_SERVER_CACHE_CACHE_H_

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "canon/v1/service.pb.h"
#include "server/store/store.h"
#include "server/worker/queue.h"
#include "server/worker/supervisor.h"

namespace canon {

class Cache {
 public:
  using Finished = Supervisor::Finished;

  Cache(Store& store, Queue& queue, int64_t max_bytes)
      : store_(store), queue_(queue), max_bytes_(max_bytes) {}

  // The answer under `key`, or else that of `compute`. Its run, if it has one,
  // is ready to be stored along with the answer. A caller that waits for
  // another's computation takes a place of `bytes` in the queue, and computes
  // for itself if that one fails.
  absl::StatusOr<Finished> Get(
      const std::string& key, int64_t bytes, const Interruption& interruption,
      absl::FunctionRef<absl::StatusOr<Finished>()> compute);

  v1::CacheStats Stats() const;

 private:
  using Shared = std::shared_ptr<const StoredAnswer>;

  struct Flight {
    absl::CondVar landed;
    bool done = false;
    Shared answer;  // Null if it failed.
  };

  // Null if there is none, and then the caller has a flight to land.
  absl::StatusOr<Shared> FindOrTakeOff(const std::string& key, int64_t bytes,
                                       const Interruption& interruption);
  void Land(const std::string& key, const Shared& answer, bool keep);
  void Forget(const std::string& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Count(bool is_hit);

  Store& store_;
  Queue& queue_;
  const int64_t max_bytes_;

  mutable absl::Mutex mutex_;
  // The most recently used comes first.
  std::list<Shared> kept_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, std::list<Shared>::iterator> places_
      ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, std::shared_ptr<Flight>> flights_
      ABSL_GUARDED_BY(mutex_);
  int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t hits_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t misses_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_CACHE_CACHE_H_
