// Implements `canon bisect`, which finds the step that makes a test fail.

#ifndef CANON_CLIENT_CLI_COMMANDS_BISECT_H_
#define CANON_CLIENT_CLI_COMMANDS_BISECT_H_

#include <string>

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/request.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

Result Bisect(const SharedFlags& shared, RequestFlags flags,
              const std::string& test_command);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_BISECT_H_
