// Prints what `canon batch` has to say while it runs, which is the diagnostics
// and, on a terminal, a progress bar. It also counts the results for the
// summary. Thread-safe.

#ifndef CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "canon/v1/batch.pb.h"
#include "proto/messages/checks.h"
#include "proto/messages/profiles.h"

namespace canon::cli {

// What became of one input.
struct InputResult {
  enum Outcome : uint8_t { kFailed, kChanged, kUnchanged };

  std::string path;
  Outcome outcome = kFailed;
  bool cached = false;
  bool recovered = false;
  std::string messages = {};
  std::optional<v1::CheckSummary> checks = {};
  const v1::Trace* trace = nullptr;  // It is borrowed, for its profile.
};

class BatchReport {
 public:
  // With `lists_changed`, the summary names the inputs that changed.
  BatchReport(size_t total, bool lists_changed);

  // Counts one input, and prints its messages above the bar.
  void Add(const InputResult& result);

  // Removes the bar and returns the summary, whose paths need not be UTF-8.
  v1::BatchSummary Finish();

 private:
  std::string Bar() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const bool lists_changed_;
  absl::Mutex mutex_;
  bool shows_bar_ ABSL_GUARDED_BY(mutex_);
  absl::Time last_drawn_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  std::optional<CheckTally> checks_ ABSL_GUARDED_BY(mutex_);
  ProfileTally profile_ ABSL_GUARDED_BY(mutex_);
  v1::BatchSummary summary_ ABSL_GUARDED_BY(mutex_);
};

// Returns a line such as "3 files: 2 changed, 1 unchanged, 0 failed; 3 cached,
// 0 recovered", followed by any verdicts and profile.
std::string FormatBatchSummary(const v1::BatchSummary& summary);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_
