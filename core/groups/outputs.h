// Joins the printed groups into the text that MLIR prints for their module.
//
// MLIR numbers values function by function, so only the aliases differ. It
// sorts those by how deeply they nest, by kind and by name, and then numbers
// each name in the order of first use.

#ifndef CANON_CORE_GROUPS_OUTPUTS_H_
#define CANON_CORE_GROUPS_OUTPUTS_H_

#include <optional>
#include <string>
#include <vector>
#include "core/groups/group.pb.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

// Returns nothing if `printed` cannot be joined with others. That is so for an
// alias within an alias, a distinct attribute and a resource.
std::optional<record::GroupOutput> SplitOutput(llvm::StringRef printed);

struct JoinedOutput {
  std::string text;
  int header_line = 0;
  // For each group, this is added to a line of its body to give that in `text`.
  std::vector<int> line_offsets;
};

JoinedOutput JoinOutputs(llvm::ArrayRef<const record::GroupOutput*> outputs);

}  // namespace canon

#endif  // CANON_CORE_GROUPS_OUTPUTS_H_
