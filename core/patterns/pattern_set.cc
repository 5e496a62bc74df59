#include "core/patterns/pattern_set.h"

#include <optional>
#include <utility>

#include "mlir/IR/Dialect.h"

namespace canon {

PatternSet::PatternSet(mlir::MLIRContext& context, Extra extra)
    : frozen_(Collect(context, std::move(extra))), applicator_(frozen_) {
  applicator_.applyDefaultCostModel();
}

mlir::RewritePatternSet PatternSet::Collect(mlir::MLIRContext& context,
                                            Extra extra) {
  mlir::RewritePatternSet set(&context);
  const auto describe_new_patterns = [&](llvm::StringRef registrant,
                                         llvm::StringRef dialect) {
    int unnamed = 0;
    for (const auto& pattern :
         llvm::drop_begin(set.getNativePatterns(), infos_.size())) {
      const llvm::StringRef full_name = pattern->getDebugName();
      const std::optional<mlir::OperationName> root = pattern->getRootKind();
      if (full_name.empty()) ++unnamed;
      infos_.try_emplace(
          pattern.get(),
          PatternInfo{
              .index = infos_.size(),
              .name = ShortName(
                  full_name, root ? root->getStringRef() : registrant, unnamed),
              .full_name = full_name.str(),
              .labels = {pattern->getDebugLabels().begin(),
                         pattern->getDebugLabels().end()},
              .dialect = dialect.str(),
              .benefit = pattern->getBenefit().getBenefit(),
          });
    }
  };

  // This order breaks ties between patterns of equal benefit.
  for (const mlir::Dialect* dialect : context.getLoadedDialects()) {
    dialect->getCanonicalizationPatterns(set);
    describe_new_patterns(dialect->getNamespace(), dialect->getNamespace());
  }
  for (const mlir::RegisteredOperationName op :
       context.getRegisteredOperations()) {
    op.getCanonicalizationPatterns(set, &context);
    describe_new_patterns(op.getStringRef(), op.getDialectNamespace());
  }
  for (auto& pattern : extra) set.add(std::move(pattern));
  describe_new_patterns("pdl", "pdl");
  return set;
}

}  // namespace canon
