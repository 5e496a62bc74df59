// A run in the form that a store takes.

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
  // If it was computed, an answer that the store has under its key is damaged.
  bool ReplacesAnswer() const { return !info.summary().cached(); }

  v1::RunInfo info;
  // How many steps each pattern and folder took.
  std::map<std::string, int64_t> patterns;
  // The record, compressed. Runs that got one answer have equal blobs, so it is
  // `info` that holds a run's id, time, name and labels.
  std::string blob;
  // Set if the cache is to find the run's answer in the store.
  std::string cache_key = {};
  std::string cache_entry = {};
};

// `info` is serialized. Fails with DATA_LOSS if either is damaged.
absl::StatusOr<record::Run> Unpack(const std::string& info,
                                   absl::string_view blob);

}  // namespace canon

#endif  // CANON_SERVER_STORE_PACKED_RUN_H_
