// Makes text from MLIR or the system fit for a proto string.

#ifndef CANON_CORE_IR_UTF8_H_
#define CANON_CORE_IR_UTF8_H_

#include <string>

#include "llvm/ADT/StringRef.h"

namespace canon {

// Returns `text` with each byte that is not valid UTF-8 replaced.
std::string ToUtf8(llvm::StringRef text);

}  // namespace canon

#endif  // CANON_CORE_IR_UTF8_H_
