// The versions of MLIR differ in when a constant loses its location.

#ifndef CANON_CORE_COMPAT_CONSTANT_LOCATIONS_H_
#define CANON_CORE_COMPAT_CONSTANT_LOCATIONS_H_

#include "llvm/Config/llvm-config.h"

namespace canon {

// Otherwise only a constant that is hoisted out of its block loses it.
inline constexpr bool kEveryHoistErasesLocation = LLVM_VERSION_MAJOR < 22;

}  // namespace canon

#endif  // CANON_CORE_COMPAT_CONSTANT_LOCATIONS_H_
