// Adds strings to a run's table, each once. It borrows the run. It is not
// thread-safe.

#ifndef CANON_CORE_TRACE_STRING_TABLE_H_
#define CANON_CORE_TRACE_STRING_TABLE_H_

#include <array>
#include <cstdint>

#include "core/ir/utf8.h"
#include "core/trace/record.pb.h"
#include "llvm/ADT/DenseMapInfo.h"
#include "llvm/ADT/StringMap.h"

namespace canon {

class StringTable {
 public:
  explicit StringTable(record::Run& run) : run_(run) { IndexOf(""); }

  uint32_t IndexOf(llvm::StringRef text) {
    // Most texts are names that a context has uniqued, so their address finds
    // them without hashing.
    const Entry*& recent =
        recent_[llvm::DenseMapInfo<const void*>::getHashValue(text.begin()) %
                recent_.size()];
    if (recent == nullptr || recent->getKey() != text) {
      const auto [entry, is_new] = indices_.try_emplace(text, indices_.size());
      if (is_new) run_.add_strings(ToUtf8(text));
      recent = &*entry;
    }
    return recent->getValue();
  }

 private:
  using Entry = llvm::StringMapEntry<uint32_t>;

  record::Run& run_;
  std::array<const Entry*, 128> recent_ = {};
  llvm::StringMap<uint32_t> indices_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_STRING_TABLE_H_
