// Loads dialect and pass plugins, the same ones that mlir-opt takes. They are
// never unloaded.

#ifndef CANON_SERVER_RUNTIME_PLUGINS_H_
#define CANON_SERVER_RUNTIME_PLUGINS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/driver/engine_options.h"

namespace canon {

struct Plugins {
  // The spawner gets the plugins as arguments. These two convert them.
  static Plugins FromArguments(std::span<char*> arguments);
  std::vector<std::string> ToArguments() const;

  // These are the paths of shared libraries.
  std::vector<std::string> dialects;
  std::vector<std::string> passes;
  // See EngineOptions::function_local_dialects.
  std::vector<std::string> function_local_dialects;
};

// Registers the plugins' passes, and returns `options` with their dialects too.
absl::StatusOr<EngineOptions> LoadPlugins(const Plugins& plugins,
                                          EngineOptions options);

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_PLUGINS_H_
