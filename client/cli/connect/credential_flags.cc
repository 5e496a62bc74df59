#include "client/cli/connect/credential_flags.h"

#include <vector>

#include "proto/transport/secrets.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

std::optional<std::string> OrVariable(const std::optional<std::string>& flag,
                                      const char* variable) {
  return flag ? flag : Variable(variable);
}

// Returns an empty string if no token is given.
absl::StatusOr<std::string> ReadToken(const std::optional<std::string>& file) {
  std::optional<std::string> text = Variable("CANON_TOKEN");
  if (file) {
    CANON_ASSIGN_OR_RETURN(text, ReadInput(*file));
  }
  if (!text) return "";
  CANON_ASSIGN_OR_RETURN(const std::vector<std::string> tokens,
                         ParseTokens(*text, file.value_or("CANON_TOKEN")));
  return tokens.front();
}

}  // namespace

absl::StatusOr<Credentials> CredentialFlags::Read() const {
  Credentials read;
  read.tls = tls || Variable("CANON_TLS") == "1";
  read.allow_insecure = allow_insecure;
  read.server_name =
      OrVariable(server_name, "CANON_TLS_SERVER_NAME").value_or("");
  CANON_ASSIGN_OR_RETURN(
      read.authority,
      ReadPem("--tls-ca", OrVariable(authority, "CANON_TLS_CA")));
  CANON_ASSIGN_OR_RETURN(
      read.certificate,
      ReadPem("--tls-cert", OrVariable(certificate, "CANON_TLS_CERT")));
  CANON_ASSIGN_OR_RETURN(
      read.key, ReadPem("--tls-key", OrVariable(key, "CANON_TLS_KEY")));
  CANON_ASSIGN_OR_RETURN(read.token,
                         ReadToken(OrVariable(token_file, "CANON_TOKEN_FILE")));
  return read;
}

}  // namespace canon::cli
