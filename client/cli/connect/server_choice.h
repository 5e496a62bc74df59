// Chooses the server that a command uses: a local one, a named one or the
// per-user one. Thread-safe. Copies share their local servers.

#ifndef CANON_CLIENT_CLI_CONNECT_SERVER_CHOICE_H_
#define CANON_CLIENT_CLI_CONNECT_SERVER_CHOICE_H_

#include <atomic>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/connect/credential_flags.h"
#include "client/client.h"
#include "proto/transport/refusals.h"
#include "support/status_macros.h"

namespace canon::cli {

// The local servers of this process, one for each list of plugins. A server
// starts when it is first needed. It is replaced when its program or a plugin
// changes, because a Bazel worker outlives the builds of both.
struct LocalServers {
  struct Server {
    std::optional<Client> client;
    std::vector<std::string> file_versions;
  };

  std::optional<int> workers = 1;
  absl::Mutex mutex;
  std::map<std::vector<std::string>, Server> by_flags ABSL_GUARDED_BY(mutex);
};

// A plugin for a local server, with the flag of canond that loads it.
struct Plugin {
  std::string flag;
  std::string path;
};

class ServerChoice {
 public:
  // Returns the address that the flag or the environment gives, or an empty
  // string.
  std::string NamedServer() const;

  bool IsLocal() const;

  // `lost` is the error that ended the previous client, if there was one. With
  // --fallback-local, such an error switches the command to a local server for
  // good.
  absl::StatusOr<Client> Connect(
      const absl::Status& lost = absl::OkStatus()) const;

  // Returns `call(client)`. A server that the client started can go away in the
  // middle of a call, for example when another build replaces it, so the call
  // is then repeated. It is also repeated when there is a fallback.
  template <typename Call>
  auto WithClient(Call call) const
      -> std::invoke_result_t<Call, const Client&> {
    constexpr int kMaxAttempts = 3;
    absl::Status lost;
    for (int attempt = 1;; ++attempt) {
      CANON_ASSIGN_OR_RETURN(const Client client, Connect(lost));
      auto result = call(client);
      lost = result.status();
      const bool can_retry =
          IsLocal() || NamedServer().empty() || MayFallBack();
      if (!IsLostServer(lost) || !can_retry || stop.stop_requested() ||
          attempt == kMaxAttempts) {
        return result;
      }
    }
  }

  std::string server;
  CredentialFlags credentials;
  std::vector<Plugin> plugins;
  bool local = false;
  bool fallback_local = false;

  std::shared_ptr<LocalServers> local_servers =
      std::make_shared<LocalServers>();
  std::stop_token stop;  // Cancels the calls.
  std::ostream* errors = &std::cerr;

 private:
  bool MayFallBack() const;
  absl::StatusOr<Client> ConnectToSharedServer() const;
  absl::StatusOr<Client> ConnectLocally(bool check_health) const;

  std::shared_ptr<std::atomic<bool>> fell_back_ =
      std::make_shared<std::atomic<bool>>();
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_CONNECT_SERVER_CHOICE_H_
