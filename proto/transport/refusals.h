// Refusals that both the server and the client know.

#ifndef CANON_PROTO_TRANSPORT_REFUSALS_H_
#define CANON_PROTO_TRANSPORT_REFUSALS_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_format.h"
#include "canon/v1/canonicalize.pb.h"

namespace canon {

// This is gRPC's trailer for "try again after this many milliseconds".
inline constexpr char kPushbackKey[] = "grpc-retry-pushback-ms";

// Marks a refusal as one that is worth retrying later.
inline absl::Status MarkOverload(absl::Status refusal) {
  refusal.SetPayload(kPushbackKey, absl::Cord());
  return refusal;
}

inline bool IsOverload(const absl::Status& status) {
  return status.GetPayload(kPushbackKey).has_value();
}

// A call that reaches a server while it shuts down is cancelled.
inline bool IsLostServer(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

// Returns the total size of a request's input and attachments.
inline size_t InputSize(const v1::CanonicalizeRequest& request) {
  size_t bytes = request.input().size();
  for (const auto* attachments :
       {&request.transform_scripts(), &request.pdl_patterns()}) {
    for (const v1::Attachment& each : *attachments)
      bytes += each.contents().size();
  }
  for (const v1::File& each : request.files()) bytes += each.contents().size();
  return bytes;
}

inline absl::Status CheckInputSize(size_t bytes, int64_t limit) {
  if (std::cmp_less_equal(bytes, limit)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "the input has %d bytes, and the server's --max-input-bytes is %d", bytes,
      limit));
}

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_REFUSALS_H_
