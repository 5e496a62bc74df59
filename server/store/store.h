// Where runs are kept. Implementations are thread-safe.
//
// A store that cannot be used fails with FAILED_PRECONDITION, and one that
// finds damaged data with DATA_LOSS. The message names the store and the cause.

#ifndef CANON_SERVER_STORE_STORE_H_
#define CANON_SERVER_STORE_STORE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "canon/v1/run.pb.h"
#include "core/trace/record.pb.h"

namespace canon {

// Stands for the id of the newest run.
inline constexpr char kLastRun[] = "last";

// What the cache keeps of a run.
struct StoredAnswer {
  std::string key;
  std::string entry;
  std::string blob;
};

// A run to be stored.
struct NewRun {
  // A run is computed only if the store has no sound answer under its key, so
  // any answer that is there is damaged.
  bool ReplacesAnswer() const { return !packed.info().summary().cached(); }

  record::PackedRun packed;
  // These are set if the cache is to find the run's answer in the store.
  std::string cache_key = {};
  std::string cache_entry = {};
};

class Store {
 public:
  struct Listed {
    // Positive, and higher for a newer run.
    int64_t sequence = 0;
    v1::RunInfo info;
  };

  virtual ~Store() = default;

  // Where it is, or what is wrong with it.
  virtual std::string Describe() = 0;

  // Once this succeeds, the run outlives even a killed process, until it is
  // evicted to make room for newer ones. That may happen in the background.
  virtual absl::Status Put(const NewRun& run) = 0;

  virtual absl::StatusOr<record::Run> Get(const std::string& run_id) = 0;

  // Nothing if there is none, or if the store cannot be used.
  virtual std::optional<StoredAnswer> FindAnswer(const std::string& key) = 0;

  // The newest runs first, from the one with `sequence` on; 0 for the newest.
  virtual absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                                   int64_t sequence,
                                                   int64_t limit) = 0;

  // The most steps first.
  virtual absl::StatusOr<std::vector<v1::PatternCount>> CountPatterns(
      const v1::RunFilter& filter) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_STORE_H_
