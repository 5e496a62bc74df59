// Turns each failed execution of a job into a plan for the next one.
//
// A fault inside an attempt names its culprit. Invalid IR, or a crash over the
// IR that the steps have left, starts a search: further executions check the IR
// after ever closer steps, until one is to blame. Any other fault fails its
// module.
//
// It runs no MLIR, so it can live in the server and outlast the workers. It is
// not thread-safe.

#ifndef CANON_CORE_RECOVERY_PLANNER_H_
#define CANON_CORE_RECOVERY_PLANNER_H_

#include <cstdint>

#include "absl/status/status.h"
#include "core/recovery/plan.pb.h"

namespace canon {

// After this many faults a run stops rewriting, and gives the IR as it stands.
inline constexpr int kMaxFaults = 100;

// Returns whether an execution checks the IR after `step`.
bool IsCheckpoint(const record::Search& search, int64_t step);

class Planner {
 public:
  const record::Plan& plan() const { return plan_; }

  // Fails if another execution would be of no use, or one too many.
  absl::Status Learn(record::Fault fault);

  void GoSerial() { plan_.set_serial(true); }

  // If the trace may be what ran out of memory, this plans an execution without
  // one and returns true.
  bool DropTraceFor(const record::Fault& fault);

 private:
  void Narrow(const record::Fault& checkpoint);
  void Add(record::Fault fault);

  record::Plan plan_;
  int faults_ = 0;
  int executions_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PLANNER_H_
