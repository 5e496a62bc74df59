#include "client/cli/shared_flags.h"

#include <cstdlib>

#include "base/files.h"
#include "base/json.h"
#include "client/cli/text.h"
#include "client/user_server.h"

namespace canon::cli {

std::string SharedFlags::NamedServer() const {
  const char* from_environment = std::getenv("CANON_SERVER");
  return server.empty() && from_environment != nullptr ? from_environment
                                                       : server;
}

absl::StatusOr<Client> SharedFlags::Connect() const {
  if (const std::string named = NamedServer(); !named.empty()) {
    CANON_ASSIGN_OR_RETURN(const Credentials read, credentials.Read());
    return Client::Connect(named, read);
  }
  const absl::StatusOr<std::filesystem::path> canond = FindSiblingServer();
  absl::StatusOr<Client> client =
      canond.ok() ? ConnectToUserServer(*canond) : canond.status();
  // A missing program or folder is not a mistake in the command.
  if (absl::IsNotFound(client.status())) {
    return absl::UnavailableError(client.status().message());
  }
  return client;
}

Result SharedFlags::Report(const google::protobuf::Message& response,
                           const std::function<std::string()>& as_text) const {
  CANON_RETURN_IF_ERROR(WriteOutput(
      kStandardStream, wants_json() ? ToJson(response) : Printable(as_text())));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
