// The flags of `canon opt`.

#ifndef CANON_CLIENT_CLI_COMMANDS_OPT_FLAGS_H_
#define CANON_CLIENT_CLI_COMMANDS_OPT_FLAGS_H_

#include <string>
#include <vector>

#include "client/cli/commands/request.h"
#include "support/files.h"

namespace canon::cli {

struct OptFlags {
  RequestFlags request;
  std::string output = kStandardStream;
  std::string trace_out;
  // In a Bazel action, the process and its standard output are not the
  // command's.
  bool owns_process = true;
  bool show_summary = false;
  bool show_fusions = false;
  bool profile_patterns = false;
  // Each use of the flag adds one element: "", "diff" or "ir".
  std::vector<std::string> show_steps;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_OPT_FLAGS_H_
