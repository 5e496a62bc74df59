// Makes text from MLIR or the system fit for a proto string.

#ifndef CANON_CORE_IR_UTF8_H_
#define CANON_CORE_IR_UTF8_H_

#include <cstddef>
#include <string>

#include "llvm/ADT/StringRef.h"

namespace canon {

// Returns `text` with each byte that is not valid UTF-8 replaced.
std::string ToUtf8(llvm::StringRef text);

// Returns at most the first `bytes` of `text`, and no part of a character.
llvm::StringRef CutBetweenCharacters(llvm::StringRef text, size_t bytes);

}  // namespace canon

#endif  // CANON_CORE_IR_UTF8_H_
