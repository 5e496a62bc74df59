// The lamp dialect as a plugin, for mlir-opt and canond alike.

#include "lamp.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "lamp", "1",
          [](mlir::DialectRegistry* registry) {
            lamp::RegisterDialect(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "lamp", "1", lamp::RegisterPasses};
}
