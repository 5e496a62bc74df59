#include "core/driver/context.h"

#include "core/compat/canonicalizer.h"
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

Context::Context(const mlir::DialectRegistry& registry,
                 DialectLoadOrder load_order)
    : Context(registry) {
  for (const std::string& dialect : load_order) mlir_.getOrLoadDialect(dialect);
  LoadCanonicalizerDialects(mlir_);
  auto patterns = std::make_unique<PatternSet>(mlir_);
  ContextKey key = {.load_order = std::move(load_order),
                    .dialects = {},
                    .registrants = patterns->registrants()};
  for (const mlir::Dialect* dialect : mlir_.getLoadedDialects()) {
    key.dialects += dialect->getNamespace().str() + " ";
    ++initial_dialect_count_;
  }
  key_ = std::make_shared<ContextKey>(std::move(key));
  patterns_[key_] = std::move(patterns);
}

PatternSet& Context::patterns(PatternSet::Extra extra) {
  std::unique_ptr<PatternSet>& set = patterns_[key_];
  if (set == nullptr) {
    set = key_ ? std::make_unique<PatternSet>(mlir_, key_->registrants)
               : std::make_unique<PatternSet>(mlir_, std::move(extra));
  }
  return *set;
}

bool Context::HasChanged() {
  return mlir_.getLoadedDialects().size() != initial_dialect_count_ ||
         llvm::any_of(mlir_.getLoadedDialects(), HasBlobs);
}

}  // namespace canon
