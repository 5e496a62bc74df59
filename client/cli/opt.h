// `canon opt`, the stand-in for mlir-opt.

#ifndef CANON_CLIENT_CLI_OPT_H_
#define CANON_CLIENT_CLI_OPT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/exit_status.h"
#include "client/cli/files.h"
#include "client/cli/shared_flags.h"

namespace canon::cli {

struct OptFlags {
  std::string input = kStandardStream;
  std::string output = kStandardStream;
  // One element for each use of the flag: its value, or an empty string.
  std::vector<std::string> canonicalize;
  std::vector<std::string> split_markers;
  std::optional<std::string> output_split_marker;
  bool allow_unregistered = false;
  bool emit_bytecode = false;
  bool print_debuginfo = false;
  bool print_local_scope = false;
  bool print_op_generic = false;
  std::optional<int64_t> elide_elements;
  std::optional<int64_t> elide_resources;
  std::string timeout = "inf";
  bool show_summary = false;
};

Result Opt(const SharedFlags& shared, const OptFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_OPT_H_
