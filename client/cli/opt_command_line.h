// Defines mlir-opt's flags for the commands and programs that take them.

#ifndef CANON_CLIENT_CLI_OPT_COMMAND_LINE_H_
#define CANON_CLIENT_CLI_OPT_COMMAND_LINE_H_

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/commands/opt.h"

namespace CLI {
class App;
}  // namespace CLI

namespace canon::cli {

// Defines the flags that shape a request. The input is separate, because a
// batch has many.
void DefineRequestFlags(CLI::App& app, RequestFlags& flags);
void DefineInput(CLI::App& app, RequestFlags& flags);
void DefineOptFlags(CLI::App& app, OptFlags& flags);

// Parses the arguments of canon-opt. The result is that of ParseArguments.
absl::StatusOr<bool> ParseOpt(const std::vector<std::string>& arguments,
                              SharedFlags& shared, OptFlags& flags,
                              std::ostream& help);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_OPT_COMMAND_LINE_H_
