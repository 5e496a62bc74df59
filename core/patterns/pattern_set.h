// The canonicalization patterns of a context's loaded dialects, frozen.
//
// It must not outlive the context, and does not see dialects loaded later. Like
// the context it serves one run at a time.

#ifndef CANON_CORE_PATTERNS_PATTERN_SET_H_
#define CANON_CORE_PATTERNS_PATTERN_SET_H_

#include <memory>
#include <string>
#include <vector>

#include "core/patterns/pattern_info.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "mlir/Rewrite/PatternApplicator.h"

namespace canon {

class PatternSet {
 public:
  using Extra = std::vector<std::unique_ptr<mlir::RewritePattern>>;

  // The patterns in `extra` come with a request, and count as the pdl
  // dialect's.
  explicit PatternSet(mlir::MLIRContext& context, Extra extra = {});

  // Builds the set of a context that loaded the same dialects in another order.
  PatternSet(mlir::MLIRContext& context,
             const std::vector<std::string>& registrants);

  // Returns the ops that registered patterns, in the order that breaks ties
  // between those.
  const std::vector<std::string>& registrants() const { return registrants_; }

  // The applicator refers to `frozen_`.
  PatternSet(const PatternSet&) = delete;
  PatternSet& operator=(const PatternSet&) = delete;

  const PatternInfo& Info(const mlir::Pattern& pattern) const {
    return infos_.at(&pattern);
  }

  const mlir::FrozenRewritePatternSet& frozen() const { return frozen_; }

  bool HasPatternsFor(mlir::OperationName op) const {
    return frozen_.getOpSpecificNativePatterns().contains(op) ||
           !frozen_.getMatchAnyOpNativePatterns().empty();
  }

  // The applicator tries an op's patterns in order of benefit. Threads can
  // share it.
  mlir::PatternApplicator& applicator() { return applicator_; }

 private:
  using Ops = llvm::ArrayRef<mlir::RegisteredOperationName>;

  PatternSet(mlir::MLIRContext& context, Ops ops, Extra extra);
  mlir::RewritePatternSet Collect(mlir::MLIRContext& context, Ops ops,
                                  Extra extra);

  std::vector<std::string> registrants_;
  llvm::DenseMap<const mlir::Pattern*, PatternInfo> infos_;
  mlir::FrozenRewritePatternSet frozen_;
  mlir::PatternApplicator applicator_;
};

}  // namespace canon

#endif  // CANON_CORE_PATTERNS_PATTERN_SET_H_
