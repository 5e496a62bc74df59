// The observer that notes which entries of disable-patterns had an effect.
//
// The patterns of most passes are in no catalog, so a misspelt name can be
// found out only afterwards. It is not thread-safe.

#ifndef CANON_CORE_PASSES_FILTER_USAGE_H_
#define CANON_CORE_PASSES_FILTER_USAGE_H_

#include <string>
#include <vector>

#include "core/patterns/filter.h"
#include "core/rewrite/observer.h"

namespace canon {

class FilterUsage final : public Observer {
 public:
  explicit FilterUsage(const Selection& disabled) {
    for (const std::string& entry : disabled.entries())
      unused_.emplace_back(entry);
  }

  // Each of these has one entry.
  const std::vector<Selection>& unused() const { return unused_; }

  void OnFiltered(mlir::Operation* op, const PatternInfo* pattern,
                  llvm::StringRef) override {
    const llvm::StringRef name = op->getName().getStringRef();
    std::erase_if(unused_, [&](const Selection& each) {
      return pattern != nullptr ? each.HasPattern(*pattern, name)
                                : each.HasFold(name);
    });
  }

 private:
  std::vector<Selection> unused_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_FILTER_USAGE_H_
