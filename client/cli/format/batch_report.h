// What `canon batch` says: diagnostics, a progress bar on a terminal, and the
// tally. Thread-safe.

#ifndef CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_

#include <cstddef>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "canon/v1/batch.pb.h"

namespace canon::cli {

class BatchReport {
 public:
  explicit BatchReport(size_t total);

  // Adds the tally of one input, and prints `text` above the bar.
  void Add(const v1::BatchSummary& one, const std::string& text);

  // Takes the bar away, and returns the sum.
  v1::BatchSummary Finish();

 private:
  std::string Bar() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  bool shows_bar_ ABSL_GUARDED_BY(mutex_);
  absl::Time last_drawn_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  v1::BatchSummary sum_ ABSL_GUARDED_BY(mutex_);
};

// Such as "3 files: 2 changed, 1 unchanged, 0 failed; 3 cached, 0 recovered".
std::string FormatBatchSummary(const v1::BatchSummary& summary);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_BATCH_REPORT_H_
