#include "core/ir/utf8.h"

#include "llvm/Support/JSON.h"

namespace canon {

std::string ToUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

}  // namespace canon
