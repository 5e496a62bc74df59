#include "server/runtime/lifetime.h"

#include <algorithm>

namespace canon {
namespace {

// Looking this often is cheaper than being woken by every request.
constexpr absl::Duration kLookInterval = absl::Seconds(1);

// Whoever started the server gets this long to make a first call.
constexpr absl::Duration kFirstCallGrace = absl::Seconds(10);

}  // namespace

Lifetime::Activity::Activity(Lifetime& lifetime) : lifetime_(lifetime) {
  const absl::MutexLock lock(&lifetime_.mutex_);
  ++lifetime_.activities_;
  lifetime_.ever_active_ = true;
  is_late_ = lifetime_.draining_;
}

Lifetime::Activity::~Activity() {
  const absl::MutexLock lock(&lifetime_.mutex_);
  --lifetime_.activities_;
  lifetime_.last_active_ = absl::Now();
  if (lifetime_.draining_) lifetime_.changed_.SignalAll();
}

void Lifetime::End(const std::string& reason) {
  const absl::MutexLock lock(&mutex_);
  end_reason_ = reason;
  changed_.SignalAll();
}

std::string Lifetime::Wait(absl::Duration idle_timeout,
                           absl::Duration idle_delay,
                           const std::function<void()>& on_idle) {
  absl::Time last_called = absl::Now();
  while (true) {
    {
      const absl::MutexLock lock(&mutex_);
      if (end_reason_.empty()) {
        changed_.WaitWithTimeout(&mutex_,
                                 std::min(kLookInterval, idle_timeout));
      }
      if (!end_reason_.empty()) return end_reason_;
      if (activities_ > 0) continue;
      const absl::Duration idle = absl::Now() - last_active_;
      if (idle >= idle_timeout && (ever_active_ || idle >= kFirstCallGrace)) {
        return "idle for " + absl::FormatDuration(idle_timeout);
      }
      if (idle < idle_delay || last_active_ < last_called) continue;
    }
    last_called = absl::Now();
    on_idle();
  }
}

bool Lifetime::IsDraining() {
  const absl::MutexLock lock(&mutex_);
  return draining_;
}

void Lifetime::Drain(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  const absl::MutexLock lock(&mutex_);
  draining_ = true;
  while (activities_ > 0 && absl::Now() < deadline) {
    changed_.WaitWithDeadline(&mutex_, deadline);
  }
}

}  // namespace canon
