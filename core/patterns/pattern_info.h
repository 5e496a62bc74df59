// What the engine knows about a pattern, apart from its code. It is a plain
// value.

#ifndef CANON_CORE_PATTERNS_PATTERN_INFO_H_
#define CANON_CORE_PATTERNS_PATTERN_INFO_H_

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace mlir {
class Pattern;
}  // namespace mlir

namespace canon {

// Its strings are valid UTF-8, whatever bytes a plugin or a request gave them.
struct PatternInfo {
  // This is its index in its PatternSet. The same input always gives the same
  // set.
  uint32_t index = 0;
  std::string name;       // See ShortName.
  std::string full_name;  // This is MLIR's debug name, and may be empty.
  std::vector<std::string> labels;
  std::string dialect;  // This dialect registered it.
  int benefit = 0;
  bool is_for_every_op = false;
};

// Returns whether `pattern` names no op, interface or trait for its root.
bool IsForEveryOp(const mlir::Pattern& pattern);

// A name that needs no quoting in a shell or an option list. It depends on this
// pattern alone, so other patterns coming and going never change it.
//
//   (anonymous namespace)::AddIAddConstant   AddIAddConstant
//   FoldCast<mlir::mpi::SendOp>              FoldCast@mpi.send
//   the first without a name                 canonicalize@cf.switch
//   the second                               canonicalize2@cf.switch
//
// `owner` is the pattern's root op, or else what registered it.
// `unnamed_ordinal` counts the owner's unnamed patterns from 1.
std::string ShortName(llvm::StringRef full_name, llvm::StringRef owner,
                      int unnamed_ordinal);

// Returns `name` without its `@owner`, which names all instances of a template.
inline llvm::StringRef FamilyName(llvm::StringRef name) {
  return name.split('@').first;
}

}  // namespace canon

#endif  // CANON_CORE_PATTERNS_PATTERN_INFO_H_
