#include "server/server_main.h"

#include <iostream>
#include <string_view>

#include "absl/strings/strip.h"
#include "server/flags.h"
#include "server/server.h"
#include "server/worker/heap.h"
#include "server/worker/spawner.h"
#include "support/mutexes.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::Status ParseAndServe(int argc, char** argv, const EngineOptions& engine) {
  CANON_ASSIGN_OR_RETURN(const std::optional<ServerOptions> options,
                         ParseServerFlags(argc, argv));
  if (!options) return absl::OkStatus();
  CANON_ASSIGN_OR_RETURN(const EngineOptions extended,
                         LoadPlugins(options->plugins, engine));
  return Serve(*options, extended);
}

absl::Status SpawnWorkers(int argc, char** argv, const EngineOptions& engine) {
  Plugins plugins;
  for (int i = 2; i < argc; ++i) {
    absl::string_view path = argv[i];
    if (absl::ConsumePrefix(&path, kDialectPluginPrefix)) {
      plugins.dialects.emplace_back(path);
    } else if (absl::ConsumePrefix(&path, kPassPluginPrefix)) {
      plugins.passes.emplace_back(path);
    }
  }
  CANON_ASSIGN_OR_RETURN(const EngineOptions extended,
                         LoadPlugins(plugins, engine));
  return RunSpawner(extended);
}

}  // namespace

int ServerMain(int argc, char** argv, const EngineOptions& engine) {
  UseFastMutexes();
  RetainHeap();
  const bool is_spawner =
      argc >= 2 && std::string_view(argv[1]) == kSpawnerFlag;
  const absl::Status status = is_spawner ? SpawnWorkers(argc, argv, engine)
                                         : ParseAndServe(argc, argv, engine);
  if (!status.ok()) std::cerr << "canond: error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace canon
