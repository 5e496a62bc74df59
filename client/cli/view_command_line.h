// Defines `canon trace view`, which writes the viewer or serves it. Not
// thread-safe.

#ifndef CANON_CLIENT_CLI_VIEW_COMMAND_LINE_H_
#define CANON_CLIENT_CLI_VIEW_COMMAND_LINE_H_

#include "client/cli/command_table.h"
#include "client/cli/commands/trace.h"

namespace canon::cli {

// `commands` and `flags` must outlive the parsing and the chosen command.
void DefineViewCommand(CLI::App& trace, Commands& commands, TraceFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_VIEW_COMMAND_LINE_H_
