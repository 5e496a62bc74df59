// The keys of an index's tables. They are stored, so they must not change.

#ifndef CANON_CORE_INDEX_KEYS_H_
#define CANON_CORE_INDEX_KEYS_H_

#include <cstdint>

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"

namespace canon {

// The text of such a span, as that of an alias, belongs to no op.
inline constexpr uint32_t kNoOp = UINT32_MAX;

constexpr uint64_t PositionKey(uint64_t line, uint32_t column) {
  return line << 32 | column;
}
constexpr uint32_t LineOf(uint64_t position) { return position >> 32; }
constexpr uint32_t ColumnOf(uint64_t position) {
  return static_cast<uint32_t>(position);
}

// A query may leave out a file's folders, so the key does too.
inline uint64_t PlaceKey(llvm::StringRef file, uint32_t line) {
  return llvm::xxh3_64bits(file.substr(file.rfind('/') + 1)) + line;
}
inline uint64_t PlaceKey(llvm::StringRef name) {
  return llvm::xxh3_64bits(name);
}

// The values of one name lie together, and these bits tell their functions
// apart.
inline constexpr uint64_t kFunctionBits = (uint64_t{1} << 20) - 1;

// The names have their "%" and "@".
inline uint64_t ValueKey(llvm::StringRef value, llvm::StringRef function) {
  return (llvm::xxh3_64bits(value) & ~kFunctionBits) |
         (llvm::xxh3_64bits(function) & kFunctionBits);
}

}  // namespace canon

#endif  // CANON_CORE_INDEX_KEYS_H_
