// An observer that stops a rewrite whose caller has given up on it. It is not
// thread-safe.

#ifndef CANON_CORE_REWRITE_INTERRUPTER_H_
#define CANON_CORE_REWRITE_INTERRUPTER_H_

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/status/status.h"
#include "core/rewrite/interruption.h"
#include "core/rewrite/observer.h"

namespace canon {

class Interrupter final : public Observer {
 public:
  // Stops at the first error from `poll`, which may be empty.
  explicit Interrupter(Interruption poll) : poll_(std::move(poll)) {}

  // Returns the error that stopped the rewrite, if one did.
  const absl::Status& status() const { return status_; }

  // Polls at once, for the work that lies between rewrites.
  const absl::Status& Poll() {
    if (poll_) status_.Update(poll_());
    return status_;
  }

  Verdict BeforeAttempt(const Attempt&) override {
    if (++attempts_ % kAttemptsPerPoll == 0) Poll().IgnoreError();
    return status_.ok() ? Verdict::kProceed : Verdict::kStop;
  }

 private:
  // A poll may cost a system call, and an attempt far less.
  static constexpr uint64_t kAttemptsPerPoll = 1024;

  const Interruption poll_;
  uint64_t attempts_ = 0;
  absl::Status status_;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_INTERRUPTER_H_
