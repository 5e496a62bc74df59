#include "server/server_main.h"

#include <iostream>
#include <string_view>

#include "base/status_macros.h"
#include "server/flags.h"
#include "server/server.h"
#include "server/worker/spawner.h"

namespace canon {
namespace {

absl::Status ParseAndServe(int argc, char** argv, const EngineOptions& engine) {
  CANON_ASSIGN_OR_RETURN(const std::optional<ServerOptions> options,
                         ParseServerFlags(argc, argv));
  return options ? Serve(*options, engine) : absl::OkStatus();
}

}  // namespace

int ServerMain(int argc, char** argv, const EngineOptions& engine) {
  if (argc == 2 && std::string_view(argv[1]) == kSpawnerFlag) {
    return RunSpawner(engine);
  }
  const absl::Status status = ParseAndServe(argc, argv, engine);
  if (!status.ok()) std::cerr << "canond: error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace canon
