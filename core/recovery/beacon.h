// Where a run is, kept up to date so that it is known when the run dies.
//
// It holds no pointer, and may lie in memory shared with a supervisor. While
// the run goes on, others may only read its phase, moves, pace and shortcut.

#ifndef CANON_CORE_RECOVERY_BEACON_H_
#define CANON_CORE_RECOVERY_BEACON_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "core/recovery/pace.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/attempt_key.h"

namespace canon {

class Beacon {
 public:
  record::Phase phase() const { return phase_.load(std::memory_order_relaxed); }

  // Stands still for as long as one phase or attempt lasts.
  uint64_t moves() const { return moves_.load(std::memory_order_relaxed); }

  Pace pace() const { return pace_.load(std::memory_order_relaxed); }

  // See core/parallel/shortcut.h.
  bool on_shortcut() const {
    return on_shortcut_.load(std::memory_order_relaxed);
  }

  void set_on_shortcut(bool on) {
    on_shortcut_.store(on, std::memory_order_relaxed);
  }

  void BeginTry() {
    set_on_shortcut(false);
    module_ = 0;
    last_step_ = {};
    Enter(record::PHASE_SETUP);
  }

  void BeginModule(uint32_t module) { module_ = module; }

  void Enter(record::Phase phase) {
    phase_.store(phase, std::memory_order_relaxed);
    moves_.store(moves() + 1, std::memory_order_relaxed);
  }

  void BeginAttempt(const AttemptKey& key, Pace pace) {
    pace_.store(pace, std::memory_order_relaxed);
    attempt_ = key;
    Enter(record::PHASE_ATTEMPT);
  }

  void EndAttempt(bool is_step) {
    if (is_step) last_step_ = attempt_;
    Enter(record::PHASE_REWRITE);
  }

  // A fault at the place where the run is.
  record::Fault Here(v1::Cause cause, const std::string& detail) const;

  // A fault of an earlier attempt in the same module.
  record::Fault Blame(const AttemptKey& key, v1::Cause cause) const;

 private:
  std::atomic<record::Phase> phase_ = record::PHASE_UNSPECIFIED;
  std::atomic<uint64_t> moves_ = 0;
  std::atomic<Pace> pace_ = Pace::kUsual;
  std::atomic<bool> on_shortcut_ = false;
  uint32_t module_ = 0;
  AttemptKey attempt_;
  AttemptKey last_step_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_BEACON_H_
