#include "client/cli/opt.h"

#include <iostream>

#include "base/duration.h"
#include "base/status_macros.h"
#include "client/cli/pass_options.h"
#include "client/cli/report.h"
#include "client/cli/text.h"

namespace canon::cli {
namespace {

constexpr char kDefaultSplitMarker[] = "// -----";

absl::StatusOr<v1::Config> MakeConfig(const OptFlags& flags) {
  if (flags.canonicalize.size() > 1) {
    return absl::InvalidArgumentError("--canonicalize can be given only once");
  }
  if (!flags.canonicalize.empty()) {
    return ParsePassOptions(ToUtf8(flags.canonicalize.front()));
  }
  // With no pass, mlir-opt only verifies and prints.
  v1::Config config;
  config.set_max_iterations(0);
  return config;
}

v1::OutputOptions MakeOutputOptions(const OptFlags& flags) {
  v1::OutputOptions options;
  options.set_emit_bytecode(flags.emit_bytecode);
  options.set_print_debuginfo(flags.print_debuginfo);
  options.set_print_local_scope(flags.print_local_scope);
  options.set_print_op_generic(flags.print_op_generic);
  if (flags.elide_elements) {
    options.set_elide_elementsattrs_if_larger(*flags.elide_elements);
  }
  if (flags.elide_resources) {
    options.set_elide_resource_strings_if_larger(*flags.elide_resources);
  }
  if (flags.output_split_marker) {
    options.set_split_marker(ToUtf8(*flags.output_split_marker));
  }
  return options;
}

absl::StatusOr<v1::CanonicalizeRequest> MakeRequest(const OptFlags& flags) {
  v1::CanonicalizeRequest request;
  CANON_ASSIGN_OR_RETURN(*request.mutable_config(), MakeConfig(flags));
  *request.mutable_output_options() = MakeOutputOptions(flags);
  v1::InputOptions& input = *request.mutable_input_options();
  input.set_allow_unregistered_dialects(flags.allow_unregistered);
  for (const std::string& marker : flags.split_markers) {
    input.set_split_marker(marker.empty() ? kDefaultSplitMarker
                                          : ToUtf8(marker));
  }
  if (flags.input != kStandardStream) {
    request.set_input_name(ToUtf8(flags.input));
  }
  CANON_ASSIGN_OR_RETURN(*request.mutable_input(), ReadInput(flags.input));
  return request;
}

}  // namespace

Result Opt(const SharedFlags& shared, const OptFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const absl::Duration timeout,
                         ParsePositiveDuration("--timeout", flags.timeout));
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeRequest request,
                         MakeRequest(flags));
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeResponse response,
                         shared.WithClient([&](const Client& client) {
                           return client.Canonicalize(request, timeout);
                         }));
  for (const v1::Diagnostic& diagnostic : response.diagnostics()) {
    std::cerr << FormatDiagnostic(diagnostic);
  }
  if (flags.show_summary) std::cerr << FormatSummary(response.summary());

  const bool ok = response.outcome() == v1::OUTCOME_OK;
  if (flags.output != kStandardStream) {
    if (ok) CANON_RETURN_IF_ERROR(WriteOutput(flags.output, response.output()));
    response.clear_output();
  }
  if (shared.wants_json()) {
    CANON_RETURN_IF_ERROR(WriteOutput(kStandardStream, ToJson(response)));
  } else {
    // Like mlir-opt, a split input that fails still prints its good modules.
    CANON_RETURN_IF_ERROR(WriteOutput(kStandardStream, response.output()));
  }
  return ok ? ExitStatus::kDone : ExitStatus::kBadInput;
}

}  // namespace canon::cli
