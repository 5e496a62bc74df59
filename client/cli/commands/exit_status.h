// How a command ends.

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

// A command has either said all there is to say, or has an error to report.
// INVALID_ARGUMENT and NOT_FOUND are the user's to mend; others are the
// server's.
using Result = absl::StatusOr<ExitStatus>;

// Reports the error, if there is one, and returns the process's exit status.
int Finish(const Result& result, std::ostream& errors = std::cerr);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_EXIT_STATUS_H_
