// Implements the commands that are about the server rather than a module.

#ifndef CANON_CLIENT_CLI_COMMANDS_SERVER_COMMANDS_H_
#define CANON_CLIENT_CLI_COMMANDS_SERVER_COMMANDS_H_

#include <string>
#include <vector>

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

Result Patterns(const SharedFlags& shared,
                const std::vector<std::string>& filter);

Result Passes(const SharedFlags& shared);

Result Status(const SharedFlags& shared);

Result Stop(const SharedFlags& shared);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_SERVER_COMMANDS_H_
