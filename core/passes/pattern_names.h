// Describes the patterns of passes, which are in no PatternSet.
//
// It serves one module, and is not thread-safe.

#ifndef CANON_CORE_PASSES_PATTERN_NAMES_H_
#define CANON_CORE_PASSES_PATTERN_NAMES_H_

#include <map>
#include <string>

#include "core/patterns/pattern_info.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace canon {

class PatternNames {
 public:
  // Call this when another set of patterns comes into use, as its patterns may
  // have the addresses of earlier ones. A pattern without a name is named after
  // `pass` and its place in `patterns`, which may be null.
  void Use(const mlir::FrozenRewritePatternSet* patterns, llvm::StringRef pass);

  // The result lives as long as this does. Its index is a hash of its names.
  const PatternInfo& Of(const mlir::Pattern& pattern);

 private:
  std::string NameOf(const mlir::Pattern& pattern) const;

  const mlir::FrozenRewritePatternSet* patterns_ = nullptr;
  std::string pass_;
  llvm::DenseMap<const mlir::Pattern*, const PatternInfo*> by_address_;
  std::map<std::pair<std::string, std::string>, PatternInfo> by_names_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_PATTERN_NAMES_H_
