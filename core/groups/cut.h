// Cuts a module's text into smaller modules, each with a group of its ops.
//
// Besides its own ops, a group's text has the aliases that they use and the
// symbols that they refer to, a function without its body. The cuts depend only
// on the ops near them, so an edit leaves the texts of most groups as they
// were.

#ifndef CANON_CORE_GROUPS_CUT_H_
#define CANON_CORE_GROUPS_CUT_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include "core/groups/group.pb.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

struct GroupText {
  std::string text;
  record::Group group;  // It lacks its load order.
  // This is added to a line of its own ops, to give that in the module.
  int line_offset = 0;
};

struct CutModule {
  std::vector<GroupText> groups;
  int header_line = 0;  // It is 0 for an implicit module.
};

// The groups have about `group_bytes` on average. This returns nothing if the
// text cannot be cut, or if that would not pay.
std::optional<CutModule> CutIntoGroups(llvm::StringRef text,
                                       size_t group_bytes);

}  // namespace canon

#endif  // CANON_CORE_GROUPS_CUT_H_
