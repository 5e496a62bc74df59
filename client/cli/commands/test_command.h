// A user's shell command that judges some IR.

#ifndef CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_
#define CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_

#include <string>

#include "absl/status/statusor.h"

namespace canon::cli {

struct TestResult {
  bool passed = false;
  // The end of what it printed, on either stream.
  std::string output;
};

// Runs `command` with `ir` on its standard input and in a file. The file's path
// is "$1", replaces each {}, and is added to a command of plain words that has
// neither. Fails if the shell cannot run the command.
absl::StatusOr<TestResult> RunTestCommand(const std::string& command,
                                          const std::string& ir);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_TEST_COMMAND_H_
