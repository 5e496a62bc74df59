// A run in the form that a store takes. Packing is most of the cost of storing,
// so a worker does it.

#ifndef CANON_SERVER_STORE_PACKED_RUN_H_
#define CANON_SERVER_STORE_PACKED_RUN_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/provenance/record.pb.h"

namespace canon {

struct PackedRun {
  v1::RunInfo info;
  // How many steps each pattern and folder took.
  std::map<std::string, int64_t> patterns;
  // The record, in one zstd frame with a checksum.
  std::string blob;
};

absl::StatusOr<PackedRun> Pack(const record::Run& run);

// Fails with DATA_LOSS if `blob` is not what Pack made.
absl::StatusOr<record::Run> Unpack(absl::string_view blob);

}  // namespace canon

#endif  // CANON_SERVER_STORE_PACKED_RUN_H_
