// Lets a fixed number of requests work at once. The others wait their turn, in
// order of arrival, or are refused if too many do. It is thread-safe.

#ifndef CANON_SERVER_RUNTIME_QUEUE_H_
#define CANON_SERVER_RUNTIME_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/rewrite/interruption.h"
#include "proto/transport/refusals.h"

namespace canon {

class Queue {
 public:
  struct Limits {
    int working = 1;
    int max_length = 0;
    int64_t max_bytes = 0;
  };

  struct Load {
    int working = 0;
    int length = 0;
    int64_t bytes = 0;
  };

  // Its holder may work until it is destroyed.
  using Turn = std::unique_ptr<Queue, void (*)(Queue*)>;

  // It takes up room in the queue until it is destroyed.
  using Place = std::shared_ptr<void>;

  explicit Queue(Limits limits) : limits_(limits) {}

  // `bytes` is what the request holds while it waits.
  absl::StatusOr<Turn> Enter(int64_t bytes, const Interruption& interruption);

  // Returns null unless a turn is free at once, and fewer than `most` are
  // taken.
  Turn EnterIfIdle(int most);

  // Takes room for a request that waits for another's answer, and so needs no
  // turn.
  absl::StatusOr<Place> Reserve(int64_t bytes);

  const Limits& limits() const { return limits_; }
  Load load() const;

 private:
  struct Waiter {
    int64_t bytes = 0;
    bool called = false;
    absl::CondVar wake = {};
  };

  absl::Status CheckRoom(int64_t bytes) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Leave();

  const Limits limits_;
  mutable absl::Mutex mutex_;
  int working_ ABSL_GUARDED_BY(mutex_) = 0;
  std::list<Waiter*> waiters_ ABSL_GUARDED_BY(mutex_);
  int reserved_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_QUEUE_H_
