// Finds the aliases and the top-level ops in a module's text, without parsing
// it.
//
// An outline is a guess, since only an op's own parser knows where it ends. It
// refers to the text.

#ifndef CANON_CORE_GROUPS_OUTLINE_H_
#define CANON_CORE_GROUPS_OUTLINE_H_

#include <cstdint>
#include <optional>
#include <vector>
#include "llvm/ADT/StringRef.h"

namespace canon {

struct Outline {
  enum class Kind : uint8_t { kAlias, kOp, kHeader, kFooter };

  // The items follow one another, and each is a run of whole lines.
  struct Item {
    Kind kind;
    llvm::StringRef text;
    int line;  // This is the number of its first line.
    // It is an op's symbol, or an alias's name.
    llvm::StringRef name = {};
    // This is an op's last region, with its braces.
    llvm::StringRef body = {};
    // Its mentions begin at this index, and end where the next item's begin.
    uint32_t first_mention = 0;
    bool is_module = false;
  };

  // As in an item, an alias's name has its sigil and a symbol has none.
  struct Mention {
    llvm::StringRef name;
    bool is_symbol;
  };

  // An explicit module has a header before its ops, and a footer after them.
  std::vector<Item> items;
  std::vector<Mention> mentions;
};

// Returns nothing if the text has anything but aliases and symbols at its top
// level.
std::optional<Outline> FindOutline(llvm::StringRef text);

}  // namespace canon

#endif  // CANON_CORE_GROUPS_OUTLINE_H_
