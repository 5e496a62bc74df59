// Defines the subcommands and flags of `canon trace`.

#ifndef CANON_CLIENT_CLI_TRACE_COMMAND_LINE_H_
#define CANON_CLIENT_CLI_TRACE_COMMAND_LINE_H_

#include "client/cli/command_table.h"
#include "client/cli/commands/trace.h"

namespace canon::cli {

// `commands` and `flags` must outlive the parsing and the chosen command.
void DefineTraceCommands(CLI::App& trace, Commands& commands,
                         TraceFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_TRACE_COMMAND_LINE_H_
