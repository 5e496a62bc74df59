// Says where an execution is, so that this is still known if its process dies.
//
// It holds no pointer, so it may lie in memory that is shared with another
// process. While the execution goes on, that process may read only the phase,
// the moves and the time limit.

#ifndef CANON_CORE_RECOVERY_PROGRESS_MARKER_H_
#define CANON_CORE_RECOVERY_PROGRESS_MARKER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "core/recovery/plan.pb.h"
#include "core/recovery/time_limit.h"
#include "core/rewrite/attempt_key.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

class ProgressMarker {
 public:
  record::Phase phase() const { return phase_.load(kRelaxed); }

  // This count stands still for as long as one phase or attempt lasts.
  uint64_t moves() const { return moves_.load(kRelaxed); }

  // Says how long the count may stand still.
  TimeLimit time_limit() const {
    if (phase() == record::PHASE_CHECK) return kLimitOfCheck;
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
    Resume();
  }

  // Says that the IR is being checked, and that `key` is to blame if it is bad.
  void BeginAudit(const AttemptKey& key) {
    suspect_ = key;
    Enter(record::PHASE_AUDIT);
  }

  // A fault in `check` is no rewrite's. `step` is the one that it is about.
  void WhileChecking(int64_t step, llvm::function_ref<void()> check) {
    const record::Phase outer = phase();
    checked_step_ = step;
    Enter(record::PHASE_CHECK);
    check();
    Enter(outer);
  }

  // Goes back to the pass or the rewrite that was under way.
  void Resume() {
    if (is_in_pass_) return BeginAttempt(pass_key_, pass_limit_);
    Enter(record::PHASE_REWRITE);
  }

  // Faults from here on belong to the pass with this key, whose `pattern` is
  // its number, or to none if that is 0.
  void SetPass(const AttemptKey& key, llvm::StringRef name);
  std::string pass_name() const;

  // Between these two, the time outside any other attempt is the pass's own.
  void EnterPass(TimeLimit limit);
  void LeavePass();

  // Keeps a diagnostic of the current pass, so that it outlives a crash.
  void NoteDiagnostic(const v1::Diagnostic& diagnostic);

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
  // A check bounds its own effort, so this is only a last resort.
  static constexpr TimeLimit kLimitOfCheck = {TimeoutClass::kUsual, 20};
  static_assert(std::atomic<TimeLimit>::is_always_lock_free);

  std::atomic<record::Phase> phase_ = record::PHASE_UNSPECIFIED;
  std::atomic<uint64_t> moves_ = 0;
  std::atomic<TimeLimit> attempt_limit_;
  std::atomic<TimeLimit> parallel_limit_;
  bool has_run_in_parallel_ = false;
  uint32_t module_ = 0;
  AttemptKey attempt_;
  AttemptKey last_step_;
  AttemptKey suspect_;
  int64_t checked_step_ = 0;

  AttemptKey pass_key_;
  TimeLimit pass_limit_;
  bool is_in_pass_ = false;
  std::array<char, 64> pass_name_ = {};
  // This is a serialized record::Fault that has only diagnostics.
  std::array<char, size_t{32} << 10> diagnostics_;
  size_t diagnostics_size_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PROGRESS_MARKER_H_
