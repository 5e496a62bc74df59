// Implements `canon opt`, which stands in for mlir-opt.

#ifndef CANON_CLIENT_CLI_COMMANDS_OPT_H_
#define CANON_CLIENT_CLI_COMMANDS_OPT_H_

#include <string>
#include <vector>

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/request.h"
#include "client/cli/commands/shared_flags.h"
#include "support/files.h"

namespace canon::cli {

struct OptFlags {
  RequestFlags request;
  std::string output = kStandardStream;
  std::string trace_out;
  bool show_summary = false;
  bool show_fusions = false;
  bool profile_patterns = false;
  // Each use of the flag adds one element: "", "diff" or "ir".
  std::vector<std::string> show_steps;
};

Result Opt(const SharedFlags& shared, const OptFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_OPT_H_
