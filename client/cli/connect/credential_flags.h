// The flags, and environment variables, that give a named server's credentials.

#ifndef CANON_CLIENT_CLI_CONNECT_CREDENTIAL_FLAGS_H_
#define CANON_CLIENT_CLI_CONNECT_CREDENTIAL_FLAGS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/credentials.h"

namespace canon::cli {

struct CredentialFlags {
  // Reads the files. The environment stands in for a flag that is not given.
  absl::StatusOr<Credentials> Read() const;

  bool tls = false;
  bool allow_insecure = false;
  std::optional<std::string> authority;
  std::optional<std::string> server_name;
  std::optional<std::string> certificate;
  std::optional<std::string> key;
  std::optional<std::string> token_file;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_CONNECT_CREDENTIAL_FLAGS_H_
