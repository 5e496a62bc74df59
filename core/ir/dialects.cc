#include "core/ir/dialects.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

// MLIR installs these libraries, but not their headers.
// NOLINTBEGIN(readability-identifier-naming)
namespace test {
void registerIrdlTestDialect(mlir::DialectRegistry&);
void registerTestDialect(mlir::DialectRegistry&);
void registerTestDynDialect(mlir::DialectRegistry&);
void registerTestTilingInterfaceTransformDialectExtension(
    mlir::DialectRegistry&);
void registerTestTransformDialectExtension(mlir::DialectRegistry&);
void registerTestTransformsTransformDialectExtension(mlir::DialectRegistry&);
}  // namespace test
// NOLINTEND(readability-identifier-naming)

namespace canon {

void RegisterUpstreamDialects(mlir::DialectRegistry& registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  // The GPU verifiers ask for interfaces that only the translations attach.
  mlir::registerAllGPUToLLVMIRTranslations(registry);

  test::registerIrdlTestDialect(registry);
  test::registerTestDialect(registry);
  test::registerTestDynDialect(registry);
  test::registerTestTilingInterfaceTransformDialectExtension(registry);
  test::registerTestTransformDialectExtension(registry);
  test::registerTestTransformsTransformDialectExtension(registry);
}

bool IsUpstreamDialect(llvm::StringRef name) {
  static const auto& upstream = *[] {
    auto* registry = new mlir::DialectRegistry;
    RegisterUpstreamDialects(*registry);
    return registry;
  }();
  return static_cast<bool>(upstream.getDialectAllocator(name));
}

}  // namespace canon
