// Implements `canon reduce`, which shrinks an input that goes wrong.

#ifndef CANON_CLIENT_CLI_COMMANDS_REDUCE_H_
#define CANON_CLIENT_CLI_COMMANDS_REDUCE_H_

#include <string>

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/opt_flags.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

// Without a `test_command`, it keeps what goes wrong in the run itself.
Result Reduce(const SharedFlags& shared, OptFlags flags,
              const std::string& test_command);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_REDUCE_H_
