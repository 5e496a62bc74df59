// Runs the user's shell command that decides whether some IR is good.

#ifndef CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_
#define CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_

#include <string>

#include "absl/status/statusor.h"

namespace canon::cli {

struct TestResult {
  bool passed = false;
  // Holds the end of what the command printed on either stream.
  std::string output;
};

// Runs `command` with `ir` on its standard input and in a file. The command
// gets the file's path as "$1" and in place of each {}. A command of plain
// words gets it as a last argument. Fails if the shell cannot run the command.
absl::StatusOr<TestResult> RunTestCommand(const std::string& command,
                                          const std::string& ir);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_
