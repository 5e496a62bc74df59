#include "server/rpc/backend.h"

#include <chrono>

#include "absl/time/clock.h"

namespace canon {

std::function<absl::Status()> Backend::InterruptionOf(
    const grpc::ServerContext& call) const {
  // gRPC cancels a call when its own deadline passes.
  const absl::Time deadline =
      call.deadline() == std::chrono::system_clock::time_point::max()
          ? absl::Now() + options.default_deadline
          : absl::InfiniteFuture();
  return [this, &call, deadline] {
    if (call.IsCancelled()) return absl::CancelledError();
    if (absl::Now() < deadline) return absl::OkStatus();
    return absl::DeadlineExceededError(
        "no result within the server's --default-deadline of " +
        absl::FormatDuration(options.default_deadline));
  };
}

}  // namespace canon
