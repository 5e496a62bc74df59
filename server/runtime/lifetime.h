// Decides when a server is done: on request, or after idling. It is
// thread-safe.

#ifndef CANON_SERVER_RUNTIME_LIFETIME_H_
#define CANON_SERVER_RUNTIME_LIFETIME_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace canon {

class Lifetime {
 public:
  // The server is not idle while one of these exists.
  class Activity {
   public:
    explicit Activity(Lifetime& lifetime);
    ~Activity();

    Activity(const Activity&) = delete;
    Activity& operator=(const Activity&) = delete;

    // Returns whether it began after Drain did.
    bool is_late() const { return is_late_; }

   private:
    Lifetime& lifetime_;
    bool is_late_;
  };

  void End(const std::string& reason);

  // Blocks until End is called or nothing has happened for `idle_timeout`, and
  // returns the reason. Calls `on_idle` `idle_delay` after each burst of
  // activity.
  std::string Wait(absl::Duration idle_timeout, absl::Duration idle_delay,
                   const std::function<void()>& on_idle);

  // Blocks until no activity is left, or for `timeout`.
  void Drain(absl::Duration timeout);

  bool IsDraining();

 private:
  absl::Mutex mutex_;
  absl::CondVar changed_;
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
  std::string end_reason_ ABSL_GUARDED_BY(mutex_);
  int64_t activities_ ABSL_GUARDED_BY(mutex_) = 0;
  bool ever_active_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Time last_active_ ABSL_GUARDED_BY(mutex_) = absl::Now();
};

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_LIFETIME_H_
