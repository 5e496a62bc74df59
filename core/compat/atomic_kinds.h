// The versions of MLIR number the values of arith::AtomicRMWKind differently.

#ifndef CANON_CORE_COMPAT_ATOMIC_KINDS_H_
#define CANON_CORE_COMPAT_ATOMIC_KINDS_H_

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

namespace canon {

#if LLVM_VERSION_MAJOR < 22
inline constexpr llvm::StringLiteral kAtomicKinds[] = {
    "addf", "addi", "assign", "maximumf", "maxs", "maxu",    "minimumf", "mins",
    "minu", "mulf", "muli",   "ori",      "andi", "maxnumf", "minnumf"};
#else
inline constexpr llvm::StringLiteral kAtomicKinds[] = {
    "addf", "addi", "andi",     "assign",  "maximumf", "maxnumf",
    "maxs", "maxu", "minimumf", "minnumf", "mins",     "minu",
    "mulf", "muli", "ori",      "xori"};
#endif

}  // namespace canon

#endif  // CANON_CORE_COMPAT_ATOMIC_KINDS_H_
