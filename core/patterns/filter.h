// Decides which patterns and folders a run may use. It is immutable, and so
// thread-safe.

#ifndef CANON_CORE_PATTERNS_FILTER_H_
#define CANON_CORE_PATTERNS_FILTER_H_

#include <string>
#include <vector>

#include "core/patterns/pattern_info.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"

namespace canon {

inline constexpr llvm::StringLiteral kOpPrefix = "op:";
inline constexpr llvm::StringLiteral kDialectPrefix = "dialect:";
inline constexpr llvm::StringLiteral kFoldPrefix = "fold:";

// This is one list of filter entries. Catalog::Check says whether they name
// anything.
class Selection {
 public:
  Selection() = default;
  explicit Selection(llvm::ArrayRef<std::string> entries);

  bool empty() const { return entries_.empty(); }
  llvm::ArrayRef<std::string> entries() const { return entries_; }

  // Returns whether an entry selects `pattern` where it is tried on an op named
  // `op`.
  bool HasPattern(const PatternInfo& pattern, llvm::StringRef op) const;

  bool HasFold(llvm::StringRef op) const { return folds_.contains(op); }

 private:
  std::vector<std::string> entries_;
  llvm::StringSet<> names_;
  llvm::StringSet<> ops_;
  llvm::StringSet<> dialects_;
  llvm::StringSet<> folds_;
};

struct Filter {
  bool AllowsPattern(const PatternInfo& pattern, llvm::StringRef op) const {
    return (enabled.empty() || enabled.HasPattern(pattern, op)) &&
           (disabled.empty() || !disabled.HasPattern(pattern, op));
  }

  bool AllowsFold(llvm::StringRef op) const {
    return disabled.empty() || !disabled.HasFold(op);
  }

  Selection enabled;
  Selection disabled;
};

}  // namespace canon

#endif  // CANON_CORE_PATTERNS_FILTER_H_
