// Implements `canon opt`, which stands in for mlir-opt.

#ifndef CANON_CLIENT_CLI_COMMANDS_OPT_H_
#define CANON_CLIENT_CLI_COMMANDS_OPT_H_

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/opt_flags.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

Result Opt(const SharedFlags& shared, OptFlags flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_OPT_H_
