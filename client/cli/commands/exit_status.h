// Turns the result of a command into a message and an exit status.

#ifndef CANON_CLIENT_CLI_COMMANDS_EXIT_STATUS_H_
#define CANON_CLIENT_CLI_COMMANDS_EXIT_STATUS_H_

#include <cstdint>
#include <iostream>

#include "absl/status/statusor.h"

namespace canon::cli {

enum class ExitStatus : uint8_t {
  kDone = 0,
  kBadInput = 1,
  kServerFailed = 2,
};

// A command returns an exit status if it has printed everything itself, and
// otherwise an error to report. INVALID_ARGUMENT and NOT_FOUND count as bad
// input, and all other errors as a failure of the server.
using Result = absl::StatusOr<ExitStatus>;

// Reports the error, if there is one, and returns the process's exit status.
int Finish(const Result& result, std::ostream& errors = std::cerr);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_EXIT_STATUS_H_
