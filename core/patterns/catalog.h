// Every pattern of every dialect, and the names that filters may use.
//
// It holds no MLIR objects. It is immutable, and so thread-safe.

#ifndef CANON_CORE_PATTERNS_CATALOG_H_
#define CANON_CORE_PATTERNS_CATALOG_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"
#include "core/patterns/pattern_info.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

class Catalog {
 public:
  enum class Folds : bool { kRefused, kAllowed };

  // This is a pattern and an op that it is tried on. No op means every op.
  struct Use {
    PatternInfo pattern;
    std::string op;
  };

  // Loads every dialect once, which takes tens of milliseconds.
  explicit Catalog(const mlir::DialectRegistry& registry);

  // Fails, with suggestions, on the first entry that names nothing. `option`
  // says where the entries came from.
  absl::Status Check(llvm::StringRef option,
                     llvm::ArrayRef<std::string> entries, Folds folds) const;

  absl::StatusOr<v1::ListPatternsResponse> List(
      const v1::ListPatternsRequest& request) const;

  const std::map<std::string, std::vector<Use>>& uses_by_name() const {
    return uses_by_name_;
  }

  llvm::ArrayRef<Use> UsesOf(const std::string& name) const {
    const auto uses = uses_by_name_.find(name);
    if (uses == uses_by_name_.end()) return {};
    return uses->second;
  }

 private:
  void Add(const PatternInfo& pattern, llvm::StringRef op);
  std::vector<std::string> Nearest(llvm::StringRef entry) const;

  std::map<std::string, std::vector<Use>> uses_by_name_;
  std::set<std::string> valid_entries_;
};

}  // namespace canon

#endif  // CANON_CORE_PATTERNS_CATALOG_H_
