// Text on its way from MLIR into a message.

#ifndef CANON_CORE_IR_UTF8_H_
#define CANON_CORE_IR_UTF8_H_

#include <string>

#include "llvm/ADT/StringRef.h"

namespace canon {

// `text` as the valid UTF-8 that a proto string must be.
std::string ToUtf8(llvm::StringRef text);

}  // namespace canon

#endif  // CANON_CORE_IR_UTF8_H_
