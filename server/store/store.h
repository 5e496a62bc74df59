// The interface through which the server keeps runs and cached answers.
// Implementations are thread-safe.
//
// A store that cannot be used fails with FAILED_PRECONDITION, and one that
// finds damaged data fails with DATA_LOSS. The message names the store and the
// cause, because it is shown to the user as it is.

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

// Get accepts this in place of the newest run's id.
inline constexpr char kLastRun[] = "last";

// A cached answer. `blob` is the record of the run that it was stored with.
struct StoredAnswer {
  std::string key;
  std::string entry;
  std::string blob;
};

// A run to be stored.
struct NewRun {
  // A run is computed only when the store had no usable answer under its key.
  // An answer that is there already may thus be damaged, and is overwritten.
  bool ReplacesAnswer() const { return !packed.info().summary().cached(); }

  record::PackedRun packed;
  // These are set if the cache is to find the run's answer in the store.
  std::string cache_key = {};
  std::string cache_entry = {};
};

class Store {
 public:
  struct Listed {
    // This is positive, and higher for a newer run.
    int64_t sequence = 0;
    v1::RunInfo info;
  };

  virtual ~Store() = default;

  // Returns the store's location, or the reason why it cannot be used.
  virtual std::string Describe() = 0;

  // Once this succeeds, the run survives even if the process is killed, until
  // it is evicted to make room for newer runs. If this fails, the run will
  // never appear, unless the message says that its commit was not confirmed.
  virtual absl::Status Put(const NewRun& run) = 0;

  virtual absl::StatusOr<record::Run> Get(const std::string& run_id) = 0;

  // Returns nothing if there is no such answer. It does the same if the store
  // cannot be used, since the caller can compute the answer instead.
  virtual std::optional<StoredAnswer> FindAnswer(const std::string& key) = 0;

  // Lists runs from newer to older. The list starts at the run with `sequence`,
  // or at the newest run if that is 0.
  virtual absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                                   int64_t sequence,
                                                   int64_t limit) = 0;

  // Lists the patterns that fired, starting with the one with the most steps.
  virtual absl::StatusOr<std::vector<v1::PatternCount>> CountPatterns(
      const v1::RunFilter& filter) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_STORE_H_
