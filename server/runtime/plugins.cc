#include "server/runtime/plugins.h"

#include <utility>

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

namespace canon {

absl::StatusOr<EngineOptions> LoadPlugins(const Plugins& plugins,
                                          EngineOptions options) {
  std::vector<mlir::DialectPlugin> dialects;
  for (const std::string& path : plugins.dialects) {
    llvm::Expected<mlir::DialectPlugin> plugin =
        mlir::DialectPlugin::load(path);
    if (!plugin)
      return absl::InvalidArgumentError(llvm::toString(plugin.takeError()));
    dialects.push_back(*plugin);
  }
  for (const std::string& path : plugins.passes) {
    llvm::Expected<mlir::PassPlugin> plugin = mlir::PassPlugin::load(path);
    if (!plugin)
      return absl::InvalidArgumentError(llvm::toString(plugin.takeError()));
    plugin->registerPassRegistryCallbacks();
  }
  options.register_dialects = [dialects,
                               own = std::move(options.register_dialects)](
                                  mlir::DialectRegistry& registry) {
    if (own) own(registry);
    for (const mlir::DialectPlugin& plugin : dialects) {
      plugin.registerDialectRegistryCallbacks(registry);
    }
  };
  return options;
}

}  // namespace canon
