// Searches a module's text, several times as fast as StringRef::find does.

#ifndef CANON_CORE_IR_FIND_H_
#define CANON_CORE_IR_FIND_H_

#include <cstring>

#include "llvm/ADT/StringRef.h"

namespace canon {

inline size_t Find(llvm::StringRef text, llvm::StringRef part,
                   size_t from = 0) {
  const llvm::StringRef rest = text.substr(from);
  const void* found =
      memmem(rest.data(), rest.size(), part.data(), part.size());
  return found == nullptr ? llvm::StringRef::npos
                          : static_cast<const char*>(found) - text.data();
}

}  // namespace canon

#endif  // CANON_CORE_IR_FIND_H_
