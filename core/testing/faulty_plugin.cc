// The faulty dialect as a plugin, with a pass that crashes.

#include <csignal>

#include "core/testing/faulty_dialect.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

namespace {

struct CrashPass : mlir::PassWrapper<CrashPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CrashPass)

  llvm::StringRef getArgument() const override { return "faulty-crash"; }
  void runOnOperation() override { raise(SIGSEGV); }
};

}  // namespace

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "faulty", "1",
          [](mlir::DialectRegistry* registry) {
            canon::RegisterFaultyDialect(*registry);
            mlir::PassRegistration<CrashPass>();
          }};
}
