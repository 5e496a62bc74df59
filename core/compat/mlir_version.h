// How the versions of MLIR that we build against differ in behaviour. No file
// outside this folder depends on the version. tests/conformance/mlir21 checks
// the older one.

#ifndef CANON_CORE_COMPAT_MLIR_VERSION_H_
#define CANON_CORE_COMPAT_MLIR_VERSION_H_

#include "llvm/Config/llvm-config.h"

namespace canon {

static_assert(LLVM_VERSION_MAJOR >= 21, "canond needs MLIR 21 or later");

// Otherwise such blocks stay until regions are simplified, if they ever are.
inline constexpr bool kIterationErasesUnreachableBlocksFirst =
    LLVM_VERSION_MAJOR >= 22;

}  // namespace canon

#endif  // CANON_CORE_COMPAT_MLIR_VERSION_H_
