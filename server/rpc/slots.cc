#include "server/rpc/slots.h"

#include "absl/time/time.h"
#include "base/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

}  // namespace

absl::Status Slots::Acquire(const std::function<absl::Status()>& interruption) {
  while (true) {
    {
      const absl::MutexLock lock(&mutex_);
      if (mutex_.AwaitWithTimeout(absl::Condition(this, &Slots::HasFree),
                                  kPollInterval)) {
        --free_;
        return absl::OkStatus();
      }
    }
    CANON_RETURN_IF_ERROR(interruption());
  }
}

void Slots::Release() {
  const absl::MutexLock lock(&mutex_);
  ++free_;
}

}  // namespace canon
