// Implements `canon batch`, which canonicalizes many files.

#ifndef CANON_CLIENT_CLI_COMMANDS_BATCH_H_
#define CANON_CLIENT_CLI_COMMANDS_BATCH_H_

#include "client/cli/commands/batch_inputs.h"
#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/request.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

struct BatchFlags {
  BatchInputs::Options inputs;
  RequestFlags request;
  bool in_place = false;
  bool check = false;
  bool profile_patterns = false;
  int streams = 0;  // Zero selects the default.
};

Result BatchCommand(const SharedFlags& shared, BatchFlags flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_BATCH_H_
