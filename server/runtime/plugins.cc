#include "server/runtime/plugins.h"

#include <utility>

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

namespace canon {
namespace {

// Each argument is one of these prefixes, followed by an item of its list.
constexpr std::pair<const char*, std::vector<std::string> Plugins::*> kLists[] =
    {{"dialect=", &Plugins::dialects},
     {"pass=", &Plugins::passes},
     {"function-local=", &Plugins::function_local_dialects}};

}  // namespace

Plugins Plugins::FromArguments(std::span<char*> arguments) {
  Plugins plugins;
  for (const auto& [prefix, list] : kLists) {
    for (llvm::StringRef argument : arguments) {
      if (argument.consume_front(prefix))
        (plugins.*list).emplace_back(argument);
    }
  }
  return plugins;
}

std::vector<std::string> Plugins::ToArguments() const {
  std::vector<std::string> arguments;
  for (const auto& [prefix, list] : kLists) {
    for (const std::string& item : this->*list)
      arguments.push_back(prefix + item);
  }
  return arguments;
}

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
  llvm::append_range(options.function_local_dialects,
                     plugins.function_local_dialects);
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
