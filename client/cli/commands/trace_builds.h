// Implements the subcommands of `canon trace` that ask across runs.

#ifndef CANON_CLIENT_CLI_COMMANDS_TRACE_BUILDS_H_
#define CANON_CLIENT_CLI_COMMANDS_TRACE_BUILDS_H_

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/shared_flags.h"
#include "client/cli/commands/trace.h"

namespace canon::cli {

Result TraceList(const SharedFlags& shared, const TraceFlags& flags);
Result TraceStats(const SharedFlags& shared, const TraceFlags& flags);
Result TraceCoverage(const SharedFlags& shared, const TraceFlags& flags);
Result TraceCompare(const SharedFlags& shared, const TraceFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_TRACE_BUILDS_H_
