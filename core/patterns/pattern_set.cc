#include "core/patterns/pattern_set.h"

#include <optional>
#include <utility>

#include "core/ir/utf8.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/Dialect.h"

namespace canon {

PatternSet::PatternSet(mlir::MLIRContext& context, Extra extra)
    : PatternSet(context, context.getRegisteredOperations(), std::move(extra)) {
}

PatternSet::PatternSet(mlir::MLIRContext& context,
                       const std::vector<std::string>& registrants)
    : PatternSet(
          context,
          llvm::map_to_vector(registrants,
                              [&](const std::string& name) {
                                return mlir::RegisteredOperationName::lookup(
                                           name, &context)
                                    .value();
                              }),
          {}) {}

PatternSet::PatternSet(mlir::MLIRContext& context, Ops ops, Extra extra)
    : frozen_(Collect(context, ops, std::move(extra))), applicator_(frozen_) {
  applicator_.applyDefaultCostModel();
}

mlir::RewritePatternSet PatternSet::Collect(mlir::MLIRContext& context, Ops ops,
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
      std::vector<std::string> labels;
      llvm::append_range(labels,
                         llvm::map_range(pattern->getDebugLabels(), ToUtf8));
      infos_.try_emplace(
          pattern.get(),
          PatternInfo{
              .index = infos_.size(),
              .name = ToUtf8(ShortName(full_name,
                                       root ? root->getStringRef() : registrant,
                                       unnamed)),
              .full_name = ToUtf8(full_name),
              .labels = std::move(labels),
              .dialect = ToUtf8(dialect),
              .benefit = pattern->getBenefit().getBenefit(),
              .is_for_every_op = IsForEveryOp(*pattern),
          });
    }
  };

  // This order breaks ties between patterns of equal benefit.
  for (const mlir::Dialect* dialect : context.getLoadedDialects()) {
    dialect->getCanonicalizationPatterns(set);
    describe_new_patterns(dialect->getNamespace(), dialect->getNamespace());
  }
  for (const mlir::RegisteredOperationName op : ops) {
    op.getCanonicalizationPatterns(set, &context);
    if (set.getNativePatterns().size() == infos_.size()) continue;
    registrants_.push_back(op.getStringRef().str());
    describe_new_patterns(op.getStringRef(), op.getDialectNamespace());
  }
  for (auto& pattern : extra) set.add(std::move(pattern));
  describe_new_patterns("pdl", "pdl");
  return set;
}

}  // namespace canon
