// Says where an execution is, so that this is still known if its process dies.
//
// It holds no pointer, so it may lie in memory that is shared with another
// process. While the execution goes on, that process may read only the phase,
// the moves and the time limit.

#ifndef CANON_CORE_RECOVERY_PROGRESS_MARKER_H_
#define CANON_CORE_RECOVERY_PROGRESS_MARKER_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "core/recovery/plan.pb.h"
#include "core/recovery/time_limit.h"
#include "core/rewrite/attempt_key.h"

namespace canon {

class ProgressMarker {
 public:
  record::Phase phase() const { return phase_.load(kRelaxed); }

  // This count stands still for as long as one phase or attempt lasts.
  uint64_t moves() const { return moves_.load(kRelaxed); }

  // Says how long the count may stand still.
  TimeLimit time_limit() const {
    return (phase() == record::PHASE_ATTEMPT ? attempt_limit_ : parallel_limit_)
        .load(kRelaxed);
  }

  // Returns whether a death here may be due to work on the parallel path, which
  // cannot tell whose fault it is.
  bool is_inconclusive() const {
    return has_run_in_parallel_ && phase() != record::PHASE_ATTEMPT;
  }

  // Forgets the last execution.
  void Reset();

  void BeginModule(uint32_t module) { module_ = module; }

  void Enter(record::Phase phase) {
    phase_.store(phase, kRelaxed);
    moves_.store(moves() + 1, kRelaxed);
  }

  void BeginAttempt(const AttemptKey& key, TimeLimit limit) {
    attempt_limit_.store(limit, kRelaxed);
    attempt_ = key;
    Enter(record::PHASE_ATTEMPT);
  }

  void EndAttempt(bool is_step) {
    if (is_step) last_step_ = attempt_;
    Enter(record::PHASE_REWRITE);
  }

  void BeginParallelWork(TimeLimit limit) {
    has_run_in_parallel_ = true;
    Enter(phase());
    parallel_limit_.store(limit, kRelaxed);
  }

  void EndParallelWork() { parallel_limit_.store({}, kRelaxed); }

  // Returns a fault at the place where the execution is.
  record::Fault Here(v1::Cause cause, const std::string& detail) const;

  // Returns a fault of an earlier attempt in the same module.
  record::Fault Blame(const AttemptKey& key, v1::Cause cause) const;

 private:
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
  static_assert(std::atomic<TimeLimit>::is_always_lock_free);

  std::atomic<record::Phase> phase_ = record::PHASE_UNSPECIFIED;
  std::atomic<uint64_t> moves_ = 0;
  std::atomic<TimeLimit> attempt_limit_;
  std::atomic<TimeLimit> parallel_limit_;
  bool has_run_in_parallel_ = false;
  uint32_t module_ = 0;
  AttemptKey attempt_;
  AttemptKey last_step_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PROGRESS_MARKER_H_
