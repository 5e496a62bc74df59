// A run as stored bytes: its record in one zstd frame with a checksum.

#ifndef CANON_SERVER_STORE_BLOB_H_
#define CANON_SERVER_STORE_BLOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/provenance/record.pb.h"

namespace canon {

absl::StatusOr<std::string> EncodeRun(const record::Run& run);

// Fails with DATA_LOSS if `blob` is not what EncodeRun made.
absl::StatusOr<record::Run> DecodeRun(absl::string_view blob);

}  // namespace canon

#endif  // CANON_SERVER_STORE_BLOB_H_
