#include "client/cli/shared_flags.h"

#include <cstdlib>

#include "client/user_server.h"

namespace canon::cli {

std::string SharedFlags::NamedServer() const {
  const char* from_environment = std::getenv("CANON_SERVER");
  return server.empty() && from_environment != nullptr ? from_environment
                                                       : server;
}

absl::StatusOr<Client> SharedFlags::Connect() const {
  if (const std::string named = NamedServer(); !named.empty()) {
    return Client::Connect(named);
  }
  CANON_ASSIGN_OR_RETURN(const std::filesystem::path canond,
                         FindSiblingServer());
  return ConnectToUserServer(canond);
}

}  // namespace canon::cli
