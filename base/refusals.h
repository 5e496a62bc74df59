// Refusals that both the server and the client know.

#ifndef CANON_BASE_REFUSALS_H_
#define CANON_BASE_REFUSALS_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"

namespace canon {

// gRPC's trailer for "try again, after this many milliseconds".
inline constexpr char kPushbackKey[] = "grpc-retry-pushback-ms";

inline absl::Status CheckInputSize(size_t bytes, int64_t limit) {
  if (std::cmp_less_equal(bytes, limit)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "the input has %d bytes, and the server's --max-input-bytes is %d", bytes,
      limit));
}

}  // namespace canon

#endif  // CANON_BASE_REFUSALS_H_
