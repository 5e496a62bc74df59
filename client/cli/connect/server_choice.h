// Which server a command uses: a local one, a named one, or the per-user one.
// Thread-safe. Copies share the local server.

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

// A local server that starts when it is first needed.
struct LocalServer {
  std::optional<int> workers = 1;
  absl::Mutex mutex;
  std::map<std::vector<std::string>, std::optional<Client>> by_flags
      ABSL_GUARDED_BY(mutex);
};

class ServerChoice {
 public:
  // The server that the flag or the environment names; empty if neither does.
  std::string NamedServer() const;

  bool IsLocal() const;

  // `lost` is what became of the last client. If the flags allow it, that turns
  // the command to a local server for good.
  absl::StatusOr<Client> Connect(
      const absl::Status& lost = absl::OkStatus()) const;

  // Returns `call(client)`. A server that the client starts can go away in the
  // middle of a call, say when another build replaces it. The call is then made
  // again, as it is when there is a fallback.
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
  std::vector<std::string> plugin_flags;  // For a local server.
  bool local = false;
  bool fallback_local = false;

  std::shared_ptr<LocalServer> local_server = std::make_shared<LocalServer>();
  std::stop_token stop;  // Cancels the calls.
  std::ostream* errors = &std::cerr;

 private:
  bool MayFallBack() const;
  absl::StatusOr<Client> ConnectAsAsked() const;
  absl::StatusOr<Client> ConnectLocally(bool check_on_it) const;

  std::shared_ptr<std::atomic<bool>> fell_back_ =
      std::make_shared<std::atomic<bool>>();
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_CONNECT_SERVER_CHOICE_H_
