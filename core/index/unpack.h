// Reads a stored run's record, as a whole or in part. Each function fails with
// DATA_LOSS if the record is damaged.

#ifndef CANON_CORE_INDEX_UNPACK_H_
#define CANON_CORE_INDEX_UNPACK_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/trace/record.pb.h"

namespace canon {

// This takes some hundred bytes for each step, so it is for workers.
absl::StatusOr<record::Run> Unpack(const record::PackedRun& packed);

// Returns a request that stands by itself, even if the run had stand-ins.
absl::StatusOr<v1::CanonicalizeRequest> UnpackRequest(
    const record::PackedRun& packed);

// Returns the stored request without its input.
absl::StatusOr<v1::CanonicalizeRequest> UnpackOptions(
    const record::PackedRun& packed);

inline absl::Status DamagedRun() {
  return absl::DataLossError("the stored run is damaged");
}

// A record's last frame has its info or else the places of its groups, so their
// absence reveals a blob that was cut off between two frames.
inline bool HasLastFrame(const record::Run& run) {
  return run.has_info() || !run.group_places().empty();
}

}  // namespace canon

#endif  // CANON_CORE_INDEX_UNPACK_H_
