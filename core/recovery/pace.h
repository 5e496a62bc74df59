// How long an attempt may take before it counts as hung.

#ifndef CANON_CORE_RECOVERY_PACE_H_
#define CANON_CORE_RECOVERY_PACE_H_

#include <cstdint>

namespace canon {

enum class Pace : uint8_t {
  kUsual,
  kQuick,  // Its op feeds itself, or is fed by one that does.
  kAny,    // It is a whole pass, which only the deadline ends.
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PACE_H_
