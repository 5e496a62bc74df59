#include "client/cli/connect/server_choice.h"

#include "client/cli/format/text.h"
#include "client/local_server.h"
#include "client/user_server.h"
#include "grpc/grpc.h"
#include "support/environment.h"

namespace canon::cli {
namespace {

// A missing program or folder is not a mistake in the command.
absl::StatusOr<Client> BlameSetUp(absl::StatusOr<Client> client) {
  if (!absl::IsNotFound(client.status())) return client;
  return absl::UnavailableError(client.status().message());
}

}  // namespace

std::string ServerChoice::NamedServer() const {
  return server.empty() ? Variable("CANON_SERVER").value_or("") : server;
}

bool ServerChoice::IsLocal() const {
  return local || *fell_back_ ||
         (server.empty() && Variable("CANON_LOCAL") == "1");
}

bool ServerChoice::MayFallBack() const {
  return fallback_local || Variable("CANON_FALLBACK_LOCAL") == "1";
}

absl::StatusOr<Client> ServerChoice::Connect(const absl::Status& lost) const {
  if (!plugin_flags.empty() && !IsLocal()) {
    return absl::InvalidArgumentError(
        "a request cannot name a plugin; start canond with that flag, or pass "
        "--local");
  }
  // Never undone: gRPC is slow to end its threads, and the exit does that.
  grpc_init();
  absl::StatusOr<Client> client = absl::UnavailableError(lost.message());
  if (!IsLocal() && (lost.ok() || !MayFallBack())) {
    client = BlameSetUp(ConnectAsAsked());
  }
  const bool is_mistake = absl::IsInvalidArgument(client.status());
  if (!client.ok() && !is_mistake && !IsLocal() && MayFallBack() &&
      !fell_back_->exchange(true)) {
    *errors << "canon: warning: using a local server: " +
                   Printable(client.status().message()) + "\n";
  }
  if (IsLocal())
    client = BlameSetUp(ConnectLocally(/*check_on_it=*/!lost.ok()));
  if (!client.ok()) return client;
  return client->Until(stop);
}

absl::StatusOr<Client> ServerChoice::ConnectAsAsked() const {
  if (const std::string named = NamedServer(); !named.empty()) {
    CANON_ASSIGN_OR_RETURN(const Credentials read, credentials.Read());
    return Client::Connect(named, read);
  }
  CANON_ASSIGN_OR_RETURN(const auto canond, FindSiblingServer());
  return ConnectToUserServer(canond);
}

absl::StatusOr<Client> ServerChoice::ConnectLocally(bool check_on_it) const {
  const absl::MutexLock lock(&local_server->mutex);
  std::optional<Client>& client = local_server->by_flags[plugin_flags];
  if (!client || (check_on_it && !client->GetServerInfo().ok())) {
    CANON_ASSIGN_OR_RETURN(const auto canond, FindSiblingServer());
    CANON_ASSIGN_OR_RETURN(
        client, StartLocalServer(canond, local_server->workers, plugin_flags));
  }
  return *client;
}

}  // namespace canon::cli
