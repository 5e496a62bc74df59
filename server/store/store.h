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

// Find accepts this in place of the newest run's id.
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
    // These two are set on request. A run of an older format has a usage with
    // only the names and steps of what fired.
    record::Usage usage = {};
    bool has_whole_usage = false;
  };

  enum class Detail : uint8_t { kInfo, kUsage };

  virtual ~Store() = default;

  // Returns the store's location, or the reason why it cannot be used.
  virtual std::string Describe() = 0;

  // Once this succeeds, the run survives even if the process is killed, until
  // it is evicted to make room for newer runs. If this fails, the run will
  // never appear, unless the message says that its commit was not confirmed.
  virtual absl::Status Put(const NewRun& run) = 0;

  // Takes an id, the first digits of one, or kLastRun.
  virtual absl::StatusOr<v1::RunInfo> Find(const std::string& run_id) = 0;

  // These take a whole id. They fail with NOT_FOUND if the run is gone, and
  // GetPage does so too if the run has no index.
  virtual absl::StatusOr<std::string> GetRecord(const std::string& run_id) = 0;
  virtual absl::StatusOr<std::string> GetPage(const std::string& run_id,
                                              int64_t number) = 0;

  // Keeps a run's index for as long as the run. Once page 0 is there, all are.
  virtual absl::Status PutPages(const std::string& run_id,
                                const std::vector<std::string>& pages) = 0;

  // Returns nothing if there is no such answer. It does the same if the store
  // cannot be used, since the caller can compute the answer instead.
  virtual std::optional<StoredAnswer> FindAnswer(const std::string& key) = 0;

  // Lists runs from newer to older. The list starts at the run with `sequence`,
  // or at the newest run if that is 0. The filter's `pattern` is left to the
  // caller.
  virtual absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                                   int64_t sequence,
                                                   int64_t limit,
                                                   Detail detail) = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_STORE_H_
