// Finds the ends of a few of MLIR's tokens, for the quick scans that come
// before parsing.

#ifndef CANON_CORE_IR_LEXING_H_
#define CANON_CORE_IR_LEXING_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include "llvm/ADT/StringRef.h"

namespace canon {

// This is a table of characters, since the scans go through whole modules.
class CharSet {
 public:
  explicit constexpr CharSet(std::string_view members) {
    for (const char each : members) has_[static_cast<uint8_t>(each)] = true;
  }

  bool Has(char c) const { return has_[static_cast<uint8_t>(c)]; }

 private:
  std::array<bool, 256> has_ = {};
};

inline bool IsNameChar(char c) {
  static constexpr CharSet kChars(
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
  return kChars.Has(c);
}

// The name of an alias may have dashes too.
inline llvm::StringRef LeadingName(llvm::StringRef text,
                                   bool allows_dash = false) {
  size_t size = 0;
  while (size < text.size() &&
         (IsNameChar(text[size]) || (allows_dash && text[size] == '-')))
    ++size;
  return text.take_front(size);
}

// Removes a string literal's body and closing quote from `rest`.
inline llvm::StringRef TakeStringBody(llvm::StringRef& rest) {
  size_t end = rest.find('"');
  // An odd number of backslashes escapes a quote.
  while (end != llvm::StringRef::npos &&
         (end - rest.take_front(end).rtrim('\\').size()) % 2 == 1)
    end = rest.find('"', end + 1);
  const llvm::StringRef body = rest.take_front(end);
  rest = rest.substr(body.size() + 1);
  return body;
}

}  // namespace canon

#endif  // CANON_CORE_IR_LEXING_H_
