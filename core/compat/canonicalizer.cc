#include "core/compat/canonicalizer.h"

#include "llvm/Config/llvm-config.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/Passes.h"

namespace canon {

static_assert(LLVM_VERSION_MAJOR >= 21, "canond needs MLIR 21 or later");

const mlir::DialectRegistry& CanonicalizerDialects() {
  static const auto& dialects = *[] {
    auto* registry = new mlir::DialectRegistry;
    mlir::createCanonicalizerPass()->getDependentDialects(*registry);
    return registry;
  }();
  return dialects;
}

void LoadCanonicalizerDialects(mlir::MLIRContext& context) {
  context.appendDialectRegistry(CanonicalizerDialects());
  for (const llvm::StringRef name : CanonicalizerDialects().getDialectNames())
    context.getOrLoadDialect(name);
}

}  // namespace canon
