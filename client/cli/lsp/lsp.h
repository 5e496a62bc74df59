// Implements `canon lsp`, the language server. Only one thread may call it.

#ifndef CANON_CLIENT_CLI_LSP_LSP_H_
#define CANON_CLIENT_CLI_LSP_LSP_H_

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/request.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

struct LspFlags {
  RequestFlags request;
  bool no_check_rewrites = false;
};

Result Lsp(const SharedFlags& shared, LspFlags flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_LSP_H_
