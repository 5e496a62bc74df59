// A table keyed by the address of an op.

#ifndef CANON_CORE_REWRITE_OP_MAP_H_
#define CANON_CORE_REWRITE_OP_MAP_H_

#include <cstdint>

#include "llvm/ADT/DenseMap.h"

namespace mlir {
class Operation;
}  // namespace mlir

namespace canon {

// LLVM's hash of a pointer collides on the even strides at which ops are
// allocated.
struct OpMapInfo : llvm::DenseMapInfo<mlir::Operation*> {
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
  static unsigned getHashValue(const mlir::Operation* op) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    // Neighbours in memory stay neighbours in the table, for the processor's
    // cache.
    const auto address = reinterpret_cast<uintptr_t>(op);
    return static_cast<unsigned>(((address >> 12) * kGoldenRatio >> 32) +
                                 (address >> 6));
  }
};

template <typename Value>
using OpMap = llvm::DenseMap<mlir::Operation*, Value, OpMapInfo>;

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OP_MAP_H_
