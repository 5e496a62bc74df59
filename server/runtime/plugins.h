// The plugins that mlir-opt loads. They stay loaded for good.

#ifndef CANON_SERVER_RUNTIME_PLUGINS_H_
#define CANON_SERVER_RUNTIME_PLUGINS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine.h"

namespace canon {

struct Plugins {
  // The paths of shared libraries.
  std::vector<std::string> dialects;
  std::vector<std::string> passes;
};

// Registers the plugins' passes, and returns `options` with their dialects too.
absl::StatusOr<EngineOptions> LoadPlugins(const Plugins& plugins,
                                          EngineOptions options);

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_PLUGINS_H_
