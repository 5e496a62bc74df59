// Judges, from readings taken at intervals, whether a task is out of bounds.
//
// An attempt hangs if it uses the processor for longer than its time limit. One
// that keeps taking memory meanwhile gets longer. Wall time says nothing, as
// the machine may be busy.
//
// It serves one task, and is not thread-safe.

#ifndef CANON_SERVER_SANDBOX_PARENT_WATCHDOG_H_
#define CANON_SERVER_SANDBOX_PARENT_WATCHDOG_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "canon/v1/recovery.pb.h"
#include "core/recovery/time_limit.h"

namespace canon {

class Watchdog {
 public:
  struct Limits {
    int64_t max_memory_bytes = int64_t{8} << 30;
    absl::Duration max_attempt_time = absl::Seconds(2);
  };

  struct Reading {
    uint64_t moves = 0;  // See ProgressMarker.
    TimeLimit limit = {};
    absl::Duration cpu_time = {};
    int64_t bytes = 0;  // The task has taken this much since it began.
  };

  struct Alarm {
    v1::Cause cause;
    std::string detail;
    // If the work since the last move is to blame, this is the count of moves.
    std::optional<uint64_t> culprit;
  };

  explicit Watchdog(const Limits& limits) : limits_(limits) {}

  std::optional<Alarm> Check(const Reading& now);

 private:
  const Limits limits_;
  // These are the first readings since the last move, and since the last move
  // or growth.
  std::optional<Reading> last_move_;
  Reading last_progress_;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_PARENT_WATCHDOG_H_
