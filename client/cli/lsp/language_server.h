// Speaks the Language Server Protocol on the standard streams. Only one thread
// may call it.

#ifndef CANON_CLIENT_CLI_LSP_LANGUAGE_SERVER_H_
#define CANON_CLIENT_CLI_LSP_LANGUAGE_SERVER_H_

#include "absl/status/status.h"
#include "client/cli/lsp/runner.h"

namespace canon::cli {

// Returns when the editor says `exit` or goes away. That is an error unless it
// has asked for a shutdown.
absl::Status ServeEditor(const Runner& runner);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_LANGUAGE_SERVER_H_
