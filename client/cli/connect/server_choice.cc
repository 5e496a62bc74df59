#include "client/cli/connect/server_choice.h"

#include <sys/stat.h>

#include "absl/strings/str_cat.h"
#include "client/cli/format/text.h"
#include "client/local_server.h"
#include "client/user_server.h"
#include "support/environment.h"

namespace canon::cli {
namespace {

// A missing program or folder is not a mistake in the command, so it must not
// get the exit status of one.
absl::StatusOr<Client> NotFoundAsUnavailable(absl::StatusOr<Client> client) {
  if (!absl::IsNotFound(client.status())) return client;
  return absl::UnavailableError(client.status().message());
}

// Returns a value that changes whenever the file is replaced or written to. It
// uses the change time because, unlike the modification time, no tool can set
// that back.
std::string FileVersion(const std::string& path) {
  struct stat file = {};
  stat(path.c_str(), &file);  // If the file is missing, the server says so.
  return absl::StrCat(file.st_ino, "-", file.st_size, "-", file.st_ctim.tv_sec,
                      "-", file.st_ctim.tv_nsec);
}

}  // namespace

std::string ServerChoice::NamedServer() const {
  return server.empty() ? Variable("CANON_SERVER").value_or("") : server;
}

bool ServerChoice::IsLocal() const {
  // The per-user server is shared, so it takes no plugins.
  return local || *fell_back_ || (!plugins.empty() && NamedServer().empty()) ||
         (server.empty() && Variable("CANON_LOCAL") == "1");
}

bool ServerChoice::MayFallBack() const {
  return fallback_local || Variable("CANON_FALLBACK_LOCAL") == "1";
}

absl::StatusOr<Client> ServerChoice::Connect(const absl::Status& lost) const {
  if (!plugins.empty() && !IsLocal()) {
    return absl::InvalidArgumentError(
        "a request cannot name a plugin; start canond with that flag, or pass "
        "--local");
  }
  absl::StatusOr<Client> client = absl::UnavailableError(lost.message());
  if (!IsLocal() && (lost.ok() || !MayFallBack())) {
    client = NotFoundAsUnavailable(ConnectToSharedServer());
  }
  const bool is_user_error = absl::IsInvalidArgument(client.status());
  if (!client.ok() && !is_user_error && !IsLocal() && MayFallBack() &&
      !fell_back_->exchange(true)) {
    *errors << "canon: warning: using a local server: " +
                   Printable(client.status().message()) + "\n";
  }
  if (IsLocal())
    client = NotFoundAsUnavailable(ConnectLocally(/*check_health=*/!lost.ok()));
  if (!client.ok()) return client;
  return client->Until(stop);
}

absl::StatusOr<Client> ServerChoice::ConnectToSharedServer() const {
  if (const std::string named = NamedServer(); !named.empty()) {
    CANON_ASSIGN_OR_RETURN(const Credentials read, credentials.Read());
    return Client::Connect(named, read);
  }
  CANON_ASSIGN_OR_RETURN(const auto canond, FindSiblingServer());
  return ConnectToUserServer(canond);
}

absl::StatusOr<Client> ServerChoice::ConnectLocally(bool check_health) const {
  CANON_ASSIGN_OR_RETURN(const auto canond, FindSiblingServer());
  std::vector<std::string> flags;
  std::vector<std::string> versions = {FileVersion(canond.string())};
  for (const Plugin& plugin : plugins) {
    flags.push_back(plugin.flag + "=" + plugin.path);
    versions.push_back(FileVersion(plugin.path));
  }
  const absl::MutexLock lock(&local_servers->mutex);
  auto& [client, loaded_versions] = local_servers->by_flags[flags];
  if (!client || loaded_versions != versions ||
      (check_health && !client->GetServerInfo().ok())) {
    CANON_ASSIGN_OR_RETURN(
        client, StartLocalServer(canond, local_servers->workers, flags));
    loaded_versions = versions;
  }
  return *client;
}

}  // namespace canon::cli
