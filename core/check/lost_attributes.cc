#include "core/check/lost_attributes.h"

#include "llvm/ADT/STLExtras.h"

namespace canon::check {

std::vector<std::pair<const Node*, llvm::StringRef>> FindLostAttributes(
    const Change& change, const Node* root) {
  std::vector<std::pair<const Node*, llvm::StringRef>> lost;
  for (const Site& site : change.sites) {
    for (const Node* op : site.removed) {
      const bool is_rebuilt = llvm::any_of(site.added, [&](const Node* each) {
        return each->op_name == op->op_name;
      });
      if (!is_rebuilt && (op != root || site.added.empty())) continue;
      for (const mlir::NamedAttribute attribute : op->attributes) {
        // An op without properties keeps its own attributes among the others.
        const bool is_discardable =
            op->op_name.isRegistered() &&
            !llvm::is_contained(op->op_name.getAttributeNames(),
                                attribute.getName());
        if (is_discardable && llvm::none_of(site.added, [&](const Node* each) {
              return each->attributes.contains(attribute.getName());
            }))
          lost.emplace_back(op, attribute.getName().getValue());
      }
    }
  }
  return lost;
}

}  // namespace canon::check
