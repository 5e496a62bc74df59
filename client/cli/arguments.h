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

// Each flag that the client does not know is rewritten into this one, so that
// they keep their order. The server later tells the passes from the rest.
inline constexpr char kPassFlag[] = "--pass";
// If such a flag has no value, and the next argument is no flag, that may be
// its value. The two are then also noted in this hidden flag, as NAME=ARGUMENT.
inline constexpr char kFollowedFlag[] = "--pass-followed-by";

// Returns false if the arguments only ask for help or the version, which has
// then been written to `help`.
absl::StatusOr<bool> ParseArguments(CLI::App& app,
                                    const std::vector<std::string>& arguments,
                                    std::ostream& help);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_ARGUMENTS_H_
