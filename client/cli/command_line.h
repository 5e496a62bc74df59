// Defines the commands and flags of `canon`.

#ifndef CANON_CLIENT_CLI_COMMAND_LINE_H_
#define CANON_CLIENT_CLI_COMMAND_LINE_H_

#include <string>
#include <vector>

namespace canon::cli {

// Runs the command that `arguments` name, and returns the exit status.
int Main(const std::vector<std::string>& arguments);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMAND_LINE_H_
