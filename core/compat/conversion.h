// The versions of MLIR differ in how a conversion takes back a fold.

#ifndef CANON_CORE_COMPAT_CONVERSION_H_
#define CANON_CORE_COMPAT_CONVERSION_H_

#include "llvm/Config/llvm-config.h"

namespace canon {

// If a fold's constants cannot be legalized, they stay in front of its op until
// the commit, each with a cast. Otherwise they are destroyed at once.
inline constexpr bool kUndoneFoldLeavesConstants = LLVM_VERSION_MAJOR < 22;

}  // namespace canon

#endif  // CANON_CORE_COMPAT_CONVERSION_H_
