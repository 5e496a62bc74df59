#include "core/context.h"

#include "mlir/IR/DialectResourceBlobManager.h"

namespace canon {
namespace {

bool HasBlobs(mlir::Dialect* dialect) {
  bool holds = false;
  if (const auto* resources =
          llvm::dyn_cast<mlir::ResourceBlobManagerDialectInterface>(dialect)) {
    resources->getBlobManager().getBlobMap(
        [&](const auto& blobs) { holds = !blobs.empty(); });
  }
  return holds;
}

}  // namespace

Context::Context(const mlir::DialectRegistry& registry)
    : mlir_(registry, mlir::MLIRContext::Threading::DISABLED) {
  // The constructor's flag leaves the locks in its tables of attributes and
  // types.
  mlir_.disableMultithreading();
}

Context::Context(const mlir::DialectRegistry& registry, Footprint footprint)
    : Context(registry) {
  for (const std::string& dialect : footprint) mlir_.getOrLoadDialect(dialect);
  auto patterns = std::make_unique<PatternSet>(mlir_);
  Recipe recipe = {.footprint = std::move(footprint),
                   .dialects = {},
                   .registrants = patterns->registrants()};
  for (const mlir::Dialect* dialect : mlir_.getLoadedDialects()) {
    recipe.dialects += dialect->getNamespace().str() + " ";
    ++initial_dialect_count_;
  }
  recipe_ = std::make_shared<Recipe>(std::move(recipe));
  patterns_[recipe_] = std::move(patterns);
}

PatternSet& Context::patterns(PatternSet::Extra extra) {
  std::unique_ptr<PatternSet>& set = patterns_[recipe_];
  if (set == nullptr) {
    set = recipe_ ? std::make_unique<PatternSet>(mlir_, recipe_->registrants)
                  : std::make_unique<PatternSet>(mlir_, std::move(extra));
  }
  return *set;
}

bool Context::HasOutgrownFootprint() {
  return mlir_.getLoadedDialects().size() != initial_dialect_count_ ||
         HoldsResources();
}

bool Context::HoldsResources() {
  return llvm::any_of(mlir_.getLoadedDialects(), HasBlobs);
}

}  // namespace canon
