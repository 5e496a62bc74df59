// Answers that were computed before, or are being computed right now.
//
// It looks in memory, and then in the store, where an answer lives as long as
// the run that it was stored with. It borrows its arguments. It is thread-safe.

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
#include "core/driver/executor.h"
#include "server/runtime/queue.h"
#include "server/store/store.h"

namespace canon {

class Cache {
 public:
  struct Result {
    Answer answer;
    // If the answer may be kept, the store gets these along with its run.
    std::string key = {};
    std::string entry = {};
  };

  Cache(Store& store, Queue& queue, int64_t max_bytes)
      : store_(store), queue_(queue), max_bytes_(max_bytes) {}

  // Returns the answer under `key`, or else that of `compute`. If an equal
  // request is being computed, the caller waits for that instead. It takes a
  // place of `bytes` in the queue meanwhile, and computes if the other fails.
  absl::StatusOr<Result> Get(
      const std::string& key, int64_t bytes, const Interruption& interruption,
      absl::FunctionRef<absl::StatusOr<Answer>()> compute);

  // The results of groups of functions share the memory, but are never stored.
  bool FindGroup(const std::string& key, record::GroupResult& result);
  void KeepGroup(const std::string& key, const record::GroupResult& result);

  v1::CacheStats Stats() const;

 private:
  using Shared = std::shared_ptr<const StoredAnswer>;

  struct PendingRequest {
    absl::CondVar completed;
    bool done = false;
    Shared answer;  // It is null if the request failed.
  };

  // Returns the answer from memory, or from an equal request that is pending.
  // If there is neither, it returns null and the caller's request is pending
  // now: the caller must then call Complete.
  absl::StatusOr<Shared> FindOrBegin(const std::string& key, int64_t bytes,
                                     const Interruption& interruption);
  // `answer` is null if there is none that may be kept.
  void Complete(const std::string& key, const Shared& answer);
  Shared Find(const std::string& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Keep(const Shared& answer) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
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
  absl::flat_hash_map<std::string, std::shared_ptr<PendingRequest>> pending_
      ABSL_GUARDED_BY(mutex_);
  int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t hits_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t misses_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_CACHE_CACHE_H_
