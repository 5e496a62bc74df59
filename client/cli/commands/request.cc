#include "client/cli/commands/request.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/named_files.h"
#include "client/utf8.h"
#include "proto/messages/checks.h"
#include "proto/messages/marks.h"
#include "proto/messages/pass_options.h"
#include "support/duration.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

constexpr char kInterpreter[] = "transform-interpreter";

absl::Status SetPasses(const RequestFlags& flags,
                       v1::CanonicalizeRequest& request) {
  if (flags.pass_pipeline) {
    if (!flags.passes.empty()) {
      return absl::InvalidArgumentError(
          "'-pass-pipeline' option can't be used with individual pass options, "
          "such as --" +
          flags.passes.front());
    }
    if (flags.pass_pipeline->empty())
      return absl::InvalidArgumentError("--pass-pipeline is empty");
    request.set_pass_pipeline(*flags.pass_pipeline);
    return absl::OkStatus();
  }
  std::vector<std::string> elements;
  for (const std::string& pass : flags.passes) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(pass, absl::MaxSplits('=', 1));
    if (parts.first == "canonicalize" && flags.passes.size() == 1 &&
        flags.options.empty() && flags.transform_scripts.empty()) {
      CANON_ASSIGN_OR_RETURN(*request.mutable_config(),
                             ParsePassOptions(parts.second));
      return absl::OkStatus();
    }
    elements.push_back(parts.second.empty()
                           ? parts.first
                           : parts.first + "{" + parts.second + "}");
  }
  std::string pipeline = absl::StrJoin(elements, ",");
  if (!flags.transform_scripts.empty() &&
      !absl::StrContains(pipeline, kInterpreter)) {
    pipeline = kInterpreter + (pipeline.empty() ? "" : "," + pipeline);
  }
  // With no pass, mlir-opt only verifies and prints.
  if (pipeline.empty()) request.mutable_config()->set_max_iterations(0);
  request.set_pass_pipeline(pipeline);
  return absl::OkStatus();
}

absl::Status Attach(
    const std::vector<std::string>& paths,
    google::protobuf::RepeatedPtrField<v1::Attachment>& attachments) {
  for (const std::string& path : paths) {
    v1::Attachment& attachment = *attachments.Add();
    attachment.set_name(MaskInvalidUtf8(path));
    CANON_ASSIGN_OR_RETURN(*attachment.mutable_contents(), ReadInput(path));
  }
  return absl::OkStatus();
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
    options.set_split_marker(*flags.output_split_marker);
  }
  if (flags.locations == "fused") options.set_locations(v1::LOCATIONS_FUSED);
  return options;
}

}  // namespace

absl::Status ParseLabels(const std::vector<std::string>& pairs, Labels& labels,
                         const std::string& flag) {
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return absl::InvalidArgumentError(
          absl::StrCat(flag, " takes KEY=VALUE, not '", pair, "'"));
    }
    labels[pair.substr(0, equals)] = pair.substr(equals + 1);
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
  CANON_RETURN_IF_ERROR(SetPasses(flags, request));
  request.mutable_flags()->Add(flags.options.begin(), flags.options.end());
  CANON_RETURN_IF_ERROR(
      Attach(flags.transform_scripts, *request.mutable_transform_scripts()));
  CANON_RETURN_IF_ERROR(
      Attach(flags.pdl_patterns, *request.mutable_pdl_patterns()));
  CANON_RETURN_IF_ERROR(AttachNamedFiles(flags.files, request));
  for (const std::string& list : flags.disabled_patterns) {
    CANON_ASSIGN_OR_RETURN(const v1::Config config,
                           ParsePassOptions("disable-patterns=" + list));
    request.mutable_config()->mutable_disable_patterns()->MergeFrom(
        config.disable_patterns());
  }
  if (flags.stop_after_step)
    request.mutable_config()->set_stop_after_step(*flags.stop_after_step);
  if (flags.strict) request.mutable_config()->set_strict(true);
  for (const std::string& word : flags.check_rewrites) {
    const std::optional<v1::CheckRewrites> mode = ParseCheckRewrites(word);
    if (!mode)
      return absl::InvalidArgumentError(
          "--check-rewrites takes warn, error or skip, not '" + word + "'");
    request.mutable_config()->set_check_rewrites(*mode);
  }
  *request.mutable_output_options() = MakeOutputOptions(flags);
  v1::InputOptions& input = *request.mutable_input_options();
  input.set_allow_unregistered_dialects(flags.allow_unregistered);
  for (const std::string& marker : flags.split_markers) {
    input.set_split_marker(marker.empty() ? kDefaultSplitMarker : marker);
  }
  for (const std::string& level : flags.verify_diagnostics) {
    if (!level.empty() && level != "all" && level != "only-expected") {
      return absl::InvalidArgumentError(
          "--verify-diagnostics takes all or only-expected, not '" + level +
          "'");
    }
    input.set_verify_diagnostics(level == "only-expected"
                                     ? v1::VERIFY_DIAGNOSTICS_ONLY_EXPECTED
                                     : v1::VERIFY_DIAGNOSTICS_ALL);
  }
  CANON_RETURN_IF_ERROR(ParseLabels(flags.labels, *request.mutable_labels()));
  request.set_bypass_cache(flags.no_cache);
  request.mutable_trace_options()->set_omit_fusions(true);
  if (flags.no_trace) request.mutable_trace_options()->set_enabled(false);
  return request;
}

absl::StatusOr<v1::CanonicalizeRequest> MakeNamedRequest(
    const RequestFlags& flags) {
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeRequest request, MakeOptions(flags));
  if (flags.input != kStandardStream) {
    request.set_input_name(MaskInvalidUtf8(flags.input));
  }
  return request;
}

}  // namespace canon::cli
