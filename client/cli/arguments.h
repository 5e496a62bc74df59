// Parses a command line that is written in CLI11's syntax or in mlir-opt's.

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

// Each pass that is given as a flag is rewritten into this one flag, so that
// the passes keep their order.
inline constexpr char kPassFlag[] = "--pass";

// Returns false if the arguments only ask for help or the version, which has
// then been written to `help`.
absl::StatusOr<bool> ParseArguments(CLI::App& app,
                                    const std::vector<std::string>& arguments,
                                    std::ostream& help);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_ARGUMENTS_H_
