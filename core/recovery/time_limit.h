// Decides how long an attempt may compute before it counts as hung.
//
// The limit depends on the IR that the attempt works on, and not on the size of
// the module. It is far above what MLIR's patterns need for that much IR, so
// that a slow machine gives the same answer as a fast one.

#ifndef CANON_CORE_RECOVERY_TIME_LIMIT_H_
#define CANON_CORE_RECOVERY_TIME_LIMIT_H_

#include <cstdint>

namespace mlir {
class Operation;
}  // namespace mlir

namespace canon {

enum class TimeoutClass : uint8_t {
  kNone,   // Only the request's deadline ends the work.
  kUsual,  // The limit is the server's --max-attempt-time.
  kShort,  // It is an eighth of that, since a hang is to be expected.
};

struct TimeLimit {
  TimeoutClass timeout_class = TimeoutClass::kNone;
  uint32_t scale = 1;  // This multiplies the limit of the class.
};

// Returns the scale for an attempt on `op`. It walks `op` and its neighbours,
// which is too slow to do for every attempt.
uint32_t TimeScaleFor(mlir::Operation* op);

// Returns the scale for what a pass on `op` does between two attempts.
uint32_t TimeScaleForPass(mlir::Operation* op);

// Returns whether `op` has so many operands, results and successors that its
// scale is above 1.
bool HasManyValues(mlir::Operation* op);

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_TIME_LIMIT_H_
