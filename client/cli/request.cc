#include "client/cli/request.h"

#include "base/duration.h"
#include "base/status_macros.h"
#include "client/cli/pass_options.h"
#include "client/cli/text.h"

namespace canon::cli {
namespace {

constexpr char kDefaultSplitMarker[] = "// -----";

absl::StatusOr<v1::Config> MakeConfig(const RequestFlags& flags) {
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

v1::OutputOptions MakeOutputOptions(const RequestFlags& flags) {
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
  if (flags.locations == "fused") options.set_locations(v1::LOCATIONS_FUSED);
  return options;
}

}  // namespace

absl::Status ParseLabels(const std::vector<std::string>& pairs,
                         Labels& labels) {
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return absl::InvalidArgumentError("--label takes KEY=VALUE, not '" +
                                        pair + "'");
    }
    labels[ToUtf8(pair.substr(0, equals))] = ToUtf8(pair.substr(equals + 1));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::CanonicalizeResponse> Send(
    const SharedFlags& shared, const RequestFlags& flags,
    const v1::CanonicalizeRequest& request) {
  CANON_ASSIGN_OR_RETURN(const absl::Duration timeout,
                         ParsePositiveDuration("--timeout", flags.timeout));
  return shared.WithClient([&](const Client& client) {
    return client.Canonicalize(request, timeout);
  });
}

absl::StatusOr<v1::CanonicalizeRequest> MakeOptions(const RequestFlags& flags) {
  v1::CanonicalizeRequest request;
  CANON_ASSIGN_OR_RETURN(*request.mutable_config(), MakeConfig(flags));
  if (flags.strict) request.mutable_config()->set_strict(true);
  *request.mutable_output_options() = MakeOutputOptions(flags);
  v1::InputOptions& input = *request.mutable_input_options();
  input.set_allow_unregistered_dialects(flags.allow_unregistered);
  for (const std::string& marker : flags.split_markers) {
    input.set_split_marker(marker.empty() ? kDefaultSplitMarker
                                          : ToUtf8(marker));
  }
  CANON_RETURN_IF_ERROR(ParseLabels(flags.labels, *request.mutable_labels()));
  request.set_bypass_cache(flags.no_cache);
  if (flags.no_trace) request.mutable_trace_options()->set_enabled(false);
  return request;
}

absl::StatusOr<v1::CanonicalizeRequest> MakeRequest(const RequestFlags& flags) {
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeRequest request, MakeOptions(flags));
  if (flags.input != kStandardStream) {
    request.set_input_name(ToUtf8(flags.input));
  }
  CANON_ASSIGN_OR_RETURN(*request.mutable_input(), ReadInput(flags.input));
  return request;
}

}  // namespace canon::cli
