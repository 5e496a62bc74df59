// Sends a document's text through a server, with the flags of `canon lsp`.
// Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_RUNNER_H_
#define CANON_CLIENT_CLI_LSP_RUNNER_H_

#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "client/cli/commands/request.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

// The editor's runs have this label, which tells them from the user's own.
inline constexpr char kEditorLabel[] = "canon-lsp";

class Runner {
 public:
  Runner(SharedFlags shared, RequestFlags flags);

  // Returns a copy whose calls are cancelled once `stop` is requested.
  Runner Until(const std::stop_token& stop) const;

  // This server has the editor's runs.
  const SharedFlags& own_server() const { return own_server_; }
  // This one has the user's runs. It may be the same.
  const SharedFlags& usual_server() const { return usual_server_; }

  // Returns the request for a document. The files that flags name are read
  // anew, since the user may be editing those too.
  absl::StatusOr<v1::CanonicalizeRequest> MakeRequest(
      const std::string& path, const std::string& text) const;

  absl::StatusOr<v1::CanonicalizeResponse> Run(
      const v1::CanonicalizeRequest& request) const;

 private:
  SharedFlags usual_server_;
  SharedFlags own_server_;
  RequestFlags flags_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_RUNNER_H_
