// Turns each failed try at a request into a plan for the next one.
//
// A fault inside an attempt has its culprit. Invalid IR, or a crash over the IR
// that the steps have left, starts a search: further tries check the IR after
// ever closer steps, until one is to blame. What is left fails its module.
//
// It runs no MLIR, so a supervisor can use it. Not thread-safe.

#ifndef CANON_CORE_RECOVERY_PLANNER_H_
#define CANON_CORE_RECOVERY_PLANNER_H_

#include <cstdint>

#include "absl/status/status.h"
#include "core/recovery/plan.pb.h"

namespace canon {

// After this many faults a run stops rewriting, and gives the IR as it stands.
inline constexpr int kMaxFaults = 100;

// Whether a try checks the IR after `step`.
bool IsCheckpoint(const record::Search& search, int64_t step);

class Planner {
 public:
  const record::Plan& plan() const { return plan_; }

  // Fails if another try would be of no use, or one too many.
  absl::Status Learn(record::Fault fault);

 private:
  void Narrow(const record::Fault& checkpoint);
  void Add(record::Fault fault);
  bool IsLeftOut(const record::Fault& fault) const;

  record::Plan plan_;
  int faults_ = 0;
  int tries_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PLANNER_H_
