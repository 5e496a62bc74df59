// Runs a command that no server can serve, such as one that writes a
// reproducer.
//
// The canond beside this program has the whole compiler in it, and under
// kRunToolFlag it is that compiler's plain opt tool.

#ifndef CANON_CLIENT_CLI_COMMANDS_REAL_TOOL_H_
#define CANON_CLIENT_CLI_COMMANDS_REAL_TOOL_H_

#include "absl/status/status.h"
#include "client/cli/commands/opt_flags.h"

namespace canon::cli {

// Returns false if the command names a server, which may be another compiler,
// or asks for something that only a server does.
bool SuitsRealTool(const SharedFlags& shared, const OptFlags& flags);

// Replaces this process with the tool, so it returns only an error.
absl::Status ExecRealTool(const SharedFlags& shared, const OptFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_REAL_TOOL_H_
