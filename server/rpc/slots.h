// Bounds how many requests are worked on at once. Thread-safe.

#ifndef CANON_SERVER_RPC_SLOTS_H_
#define CANON_SERVER_RPC_SLOTS_H_

#include <functional>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace canon {

class Slots {
 public:
  explicit Slots(int count) : free_(count) {}

  // Waits for a slot, or until `interruption` returns an error.
  absl::Status Acquire(const std::function<absl::Status()>& interruption);

  void Release();

 private:
  bool HasFree() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return free_ > 0; }

  absl::Mutex mutex_;
  int free_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_SLOTS_H_
