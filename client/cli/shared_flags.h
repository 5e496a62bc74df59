// What all commands share: which server to use, and how to report.

#ifndef CANON_CLIENT_CLI_SHARED_FLAGS_H_
#define CANON_CLIENT_CLI_SHARED_FLAGS_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "client/cli/credential_flags.h"
#include "client/cli/exit_status.h"
#include "client/client.h"

namespace canon::cli {

struct SharedFlags {
  // The server that the flag or the environment names; empty if neither does.
  std::string NamedServer() const;

  absl::StatusOr<Client> Connect() const;

  // Returns `call(client)`. The per-user server can go away in the middle of a
  // call, say when another build replaces it; the call is then made again.
  template <typename Call>
  auto WithClient(Call call) const -> decltype(call(*Connect())) {
    constexpr int kMaxAttempts = 3;
    for (int attempt = 1;; ++attempt) {
      CANON_ASSIGN_OR_RETURN(const Client client, Connect());
      auto result = call(client);
      const bool went_away = absl::IsUnavailable(result.status()) ||
                             absl::IsCancelled(result.status());
      if (!went_away || !NamedServer().empty() || attempt == kMaxAttempts) {
        return result;
      }
    }
  }

  // Prints `response` as JSON, or else what `as_text` makes of it.
  Result Report(const google::protobuf::Message& response,
                const std::function<std::string()>& as_text) const;

  bool wants_json() const { return format == "json"; }

  std::string server;
  CredentialFlags credentials;
  std::string format = "text";
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_SHARED_FLAGS_H_
