#include "core/ir/utf8.h"

#include "llvm/Support/JSON.h"

namespace canon {

std::string ToUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

llvm::StringRef CutBetweenCharacters(llvm::StringRef text, size_t bytes) {
  constexpr size_t kMaxContinuationBytes = 3;
  if (text.size() <= bytes) return text;
  size_t end = bytes;
  while (end > 0 && bytes - end < kMaxContinuationBytes &&
         (static_cast<uint8_t>(text[end]) & 0xC0) == 0x80)
    --end;
  return text.take_front(end);
}

}  // namespace canon
