// Converts between a message and its stored form: zstd frames that each have a
// checksum.

#ifndef CANON_CORE_TRACE_COMPRESSION_H_
#define CANON_CORE_TRACE_COMPRESSION_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message_lite.h"

namespace canon {

absl::StatusOr<std::string> Compress(
    const google::protobuf::MessageLite& message);

// Returns false if `blob` is not one or more whole frames of a message.
bool Decompress(absl::string_view blob, google::protobuf::MessageLite& message);

// Compresses a serialized message, or some of its fields. The frames can be
// joined into one blob.
absl::StatusOr<std::string> CompressBytes(absl::string_view plain);

// Fails if `blob` is damaged, or too large for a message.
absl::StatusOr<size_t> DecompressedSize(absl::string_view blob);

}  // namespace canon

#endif  // CANON_CORE_TRACE_COMPRESSION_H_
