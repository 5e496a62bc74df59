#include "core/patterns/filter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"

namespace canon {

Selection::Selection(llvm::ArrayRef<std::string> entries) : entries_(entries) {
  for (llvm::StringRef entry : entries) {
    if (entry.consume_front(kOpPrefix)) {
      ops_.insert(entry);
    } else if (entry.consume_front(kDialectPrefix)) {
      dialects_.insert(entry);
    } else if (entry.consume_front(kFoldPrefix)) {
      folds_.insert(entry);
    } else {
      names_.insert(entry);
    }
  }
}

bool Selection::HasPattern(const PatternInfo& pattern,
                           llvm::StringRef op) const {
  const auto named = [this](llvm::StringRef name) {
    return names_.contains(name);
  };
  llvm::SmallString<128> qualified({pattern.name, "@", op});
  return named(pattern.name) || named(FamilyName(pattern.name)) ||
         named(qualified) || named(pattern.full_name) ||
         llvm::any_of(pattern.labels, named) || ops_.contains(op) ||
         dialects_.contains(pattern.dialect) ||
         dialects_.contains(op.split('.').first);
}

}  // namespace canon
