// How far a rewrite has come, and how it ended. These are plain values.

#ifndef CANON_CORE_REWRITE_PROGRESS_H_
#define CANON_CORE_REWRITE_PROGRESS_H_

#include <cstdint>

#include "core/rewrite/op_ids.h"

namespace canon {

enum class Ending : uint8_t {
  kConverged,
  kMaxIterations,
  kMaxNumRewrites,  // It cut the last iteration short.
  kStopAfterStep,
  kStoppedByObserver,
};

// Counts the steps and ops that a run has numbered. The modules of a split
// input share one, so that a number means one thing in the whole run.
struct Numbering {
  int64_t steps = 0;
  int64_t idle_steps = 0;  // These changed nothing, or were rolled back.
  OpId ops = 0;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_PROGRESS_H_
