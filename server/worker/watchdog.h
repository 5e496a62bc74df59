// Judges, from readings taken at intervals, whether a job is out of bounds.
//
// An attempt hangs if it uses the processor for long without ending. One that
// takes more memory meanwhile gets longer, and one on an op that feeds itself
// less. Wall time says nothing, as the machine may be busy.
//
// One serves one job. Not thread-safe.

#ifndef CANON_SERVER_WORKER_WATCHDOG_H_
#define CANON_SERVER_WORKER_WATCHDOG_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "canon/v1/recovery.pb.h"
#include "core/recovery/pace.h"

namespace canon {

class Watchdog {
 public:
  struct Limits {
    int64_t max_memory_bytes = int64_t{8} << 30;
    // For a small input. A larger one gets more.
    absl::Duration max_attempt_time = absl::Seconds(2);
  };

  struct Reading {
    uint64_t moves = 0;  // Of the beacon.
    bool in_attempt = false;
    int64_t bytes = 0;  // Taken since the job began.
    absl::Duration cpu_time;
    Pace pace = Pace::kUsual;
  };

  struct Alarm {
    v1::Cause cause;
    std::string detail;
    // The beacon's moves during the attempt that is to blame, if one is.
    std::optional<uint64_t> attempt;
  };

  Watchdog(const Limits& limits, size_t input_bytes);

  std::optional<Alarm> Check(const Reading& now);

 private:
  const int64_t max_bytes_;
  const absl::Duration max_attempt_time_;
  // The first readings since the beacon moved, and since anything did.
  std::optional<Reading> last_move_;
  Reading last_progress_;
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_WATCHDOG_H_
