// Collects the credentials for a named server from flags and environment
// variables.

#ifndef CANON_CLIENT_CLI_CONNECT_CREDENTIAL_FLAGS_H_
#define CANON_CLIENT_CLI_CONNECT_CREDENTIAL_FLAGS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/credentials.h"

namespace canon::cli {

struct CredentialFlags {
  // Reads the files that the flags name. Where a flag is not given, its
  // environment variable is used.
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
