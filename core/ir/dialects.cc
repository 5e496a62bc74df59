#include "core/ir/dialects.h"

#include "core/ir/test_dialects.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

namespace canon {

void RegisterUpstreamDialects(mlir::DialectRegistry& registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  // The GPU verifiers ask for interfaces that only the translations attach.
  mlir::registerAllGPUToLLVMIRTranslations(registry);
  RegisterTestDialects(registry);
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
