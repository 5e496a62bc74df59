// Builds a request from mlir-opt's flags, for the commands that take them.

#ifndef CANON_CLIENT_CLI_COMMANDS_REQUEST_H_
#define CANON_CLIENT_CLI_COMMANDS_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "client/cli/commands/shared_flags.h"
#include "support/files.h"

namespace canon::cli {

struct RequestFlags {
  // A transform script counts, since it implies the interpreter pass.
  bool HasPasses() const {
    return !passes.empty() || pass_pipeline || !transform_scripts.empty();
  }

  // Each is "NAME" or "NAME=OPTIONS", as on the command line. Until
  // ResolveFlags has run, any flag that the client does not know is among them.
  std::vector<std::string> passes;
  // These two are for ResolveFlags. See kFollowedFlag for the second.
  std::vector<std::string> operands;
  std::vector<std::string> followed;
  // ResolveFlags sets these three.
  std::string input = kStandardStream;
  std::vector<std::string> options;
  std::vector<std::string> files;
  std::optional<std::string> pass_pipeline;
  std::vector<std::string> transform_scripts;
  std::vector<std::string> pdl_patterns;
  // Each use of these flags adds one element: its value, or an empty string.
  std::vector<std::string> verify_diagnostics;
  std::vector<std::string> split_markers;
  std::vector<std::string> check_rewrites;
  std::optional<std::string> output_split_marker;
  // These two hold for every pass.
  std::vector<std::string> disabled_patterns;
  std::optional<int64_t> stop_after_step;
  bool allow_unregistered = false;
  bool verify_each = true;
  bool disable_threading = false;
  bool strict = false;
  bool no_cache = false;
  bool no_trace = false;
  bool emit_bytecode = false;
  bool print_debuginfo = false;
  bool print_local_scope = false;
  bool print_op_generic = false;
  std::optional<int64_t> elide_elements;
  std::optional<int64_t> elide_resources;
  std::string timeout = "inf";
  std::string locations = "upstream";
  std::vector<std::string> labels;
};

using Labels = google::protobuf::Map<std::string, std::string>;

// Adds each "KEY=VALUE" of `pairs` to `labels`.
absl::Status ParseLabels(const std::vector<std::string>& pairs, Labels& labels,
                         const std::string& flag = "--label");

// Returns a request that has everything but its input.
absl::StatusOr<v1::CanonicalizeRequest> MakeOptions(const RequestFlags& flags);

// Does the same, and gives it the name of the input.
absl::StatusOr<v1::CanonicalizeRequest> MakeNamedRequest(
    const RequestFlags& flags);

absl::StatusOr<v1::CanonicalizeResponse> Send(
    const SharedFlags& shared, const RequestFlags& flags,
    const v1::CanonicalizeRequest& request);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_REQUEST_H_
