#include "server/server_main.h"

#include <iostream>
#include <string_view>

#include "absl/strings/strip.h"
#include "proto/transport/local_server.h"
#include "server/flags.h"
#include "server/real_tool.h"
#include "server/runtime/heap.h"
#include "server/sandbox/child/spawner_main.h"
#include "server/sandbox/spawner_protocol.h"
#include "server/server.h"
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
  const Plugins plugins = Plugins::FromArguments({argv + 2, argv + argc});
  return RunSpawner(LoadPlugins(plugins, engine));
}

}  // namespace

int ServerMain(int argc, char** argv, const EngineOptions& engine) {
  UseFastMutexes();
  if (argc >= 2 && std::string_view(argv[1]) == kRunToolFlag)
    return RunRealTool(argc, argv, engine);
  RetainHeap();
  const bool is_spawner =
      argc >= 2 && std::string_view(argv[1]) == kSpawnerFlag;
  const absl::Status status = is_spawner ? SpawnWorkers(argc, argv, engine)
                                         : ParseAndServe(argc, argv, engine);
  if (!status.ok()) std::cerr << "canond: error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace canon
