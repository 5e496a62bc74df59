// Parses a command line, in CLI11's spellings or mlir-opt's.

#ifndef CANON_CLIENT_CLI_ARGUMENTS_H_
#define CANON_CLIENT_CLI_ARGUMENTS_H_

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace CLI {
class App;
}  // namespace CLI

namespace canon::cli {

// Stands for each pass that is given as a flag, so that they keep their order.
inline constexpr char kPassFlag[] = "--pass";

// Returns false if the arguments ask for help
// or the version, which it has written to `help`.
absl::StatusOr<bool> ParseArguments(CLI::App& app,
                                    const std::vector<std::string>& arguments,
                                    std::ostream& help);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_ARGUMENTS_H_
