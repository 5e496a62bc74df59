#include "client/cli/commands/opt.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/commands/exchange.h"
#include "client/cli/commands/export.h"
#include "client/cli/commands/named_files.h"
#include "client/cli/commands/real_tool.h"
#include "client/cli/commands/resolve_flags.h"
#include "client/cli/format/printed.h"
#include "client/cli/format/report.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"
#include "proto/messages/json.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

absl::StatusOr<v1::TraceOptions> MakeTraceOptions(const OptFlags& flags) {
  v1::TraceOptions options;
  if (flags.request.no_trace) {
    if (flags.show_fusions || flags.profile_patterns ||
        !flags.show_steps.empty() || !flags.trace_out.empty()) {
      return absl::InvalidArgumentError("--no-trace leaves no trace to show");
    }
    options.set_enabled(false);
  }
  options.set_profile_patterns(flags.profile_patterns);
  for (const std::string& detail : flags.show_steps) {
    options.set_include_steps(true);
    if (detail == "diff") {
      options.set_include_diffs(true);
    } else if (detail == "ir") {
      options.set_include_ir(true);
    } else if (!detail.empty()) {
      return absl::InvalidArgumentError("--show-steps takes diff or ir, not '" +
                                        detail + "'");
    }
  }
  return options;
}

// A response holds only the first page of steps and fusions. This fetches the
// other pages from the stored run.
absl::Status CompleteTrace(const Client& client, const OptFlags& flags,
                           const v1::TraceOptions& options,
                           const std::string& run_id, v1::Trace& trace) {
  if (flags.show_fusions && !trace.next_fusions_page_token().empty()) {
    v1::ListFusionsRequest request;
    request.set_run_id(run_id);
    request.set_page_token(trace.next_fusions_page_token());
    CANON_ASSIGN_OR_RETURN(const auto rest,
                           client.AllPages(&Client::ListFusions, request));
    trace.mutable_fusions()->MergeFrom(rest.fusions());
    trace.clear_next_fusions_page_token();
  }
  if (!trace.next_steps_page_token().empty()) {
    v1::ListStepsRequest request;
    request.set_run_id(run_id);
    request.set_include_diffs(options.include_diffs());
    request.set_include_ir(options.include_ir());
    request.set_page_token(trace.next_steps_page_token());
    CANON_ASSIGN_OR_RETURN(const auto rest,
                           client.AllPages(&Client::ListSteps, request));
    trace.mutable_steps()->MergeFrom(rest.steps());
    trace.clear_next_steps_page_token();
  }
  return absl::OkStatus();
}

void ShowTrace(const SharedFlags& shared, const OptFlags& flags,
               const v1::TraceOptions& options, const std::string& run_id,
               v1::Trace trace) {
  const auto is_truncated = [&] {
    return !trace.next_steps_page_token().empty() ||
           (flags.show_fusions && !trace.next_fusions_page_token().empty());
  };
  absl::Status fetched = absl::NotFoundError("the run was not stored");
  if (is_truncated() && !run_id.empty()) {
    const absl::StatusOr<Client> client = shared.Connect();
    fetched = client.ok()
                  ? CompleteTrace(*client, flags, options, run_id, trace)
                  : client.status();
  }
  std::string text;
  for (const v1::Step& step : trace.steps()) text += FormatStep(step);
  if (flags.show_fusions) text += FormatFusions(trace.fusions());
  if (flags.profile_patterns)
    text += FormatProfile(trace.profile(), trace.pass_profile());
  if (is_truncated()) {
    absl::StrAppend(&text, "canon: warning: the trace is cut short: ",
                    fetched.message(), "\n");
  }
  *shared.errors << Printable(text);
}

absl::Status WriteTrace(const SharedFlags& shared, const std::string& run_id,
                        const std::string& path) {
  if (run_id.empty()) {
    return absl::FailedPreconditionError("there is no trace for --trace-out");
  }
  v1::ExportRunRequest request;
  request.set_run_id(run_id);
  request.set_reproducible(true);
  if (path.ends_with(".html")) request.set_format(v1::EXPORT_FORMAT_HTML);
  return ExportToFile(shared, request, path);
}

}  // namespace

Result Opt(const SharedFlags& shared, OptFlags flags) {
  CANON_ASSIGN_OR_RETURN(const v1::TraceOptions tracing,
                         MakeTraceOptions(flags));
  CANON_ASSIGN_OR_RETURN(const std::optional<v1::Flag> denied,
                         ResolveFlags(shared, flags.request));
  if (denied) {
    return SuitsRealTool(shared, flags) ? ExecRealTool(shared, flags)
                                        : Refuse(denied);
  }
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeRequest request,
                         MakeNamedRequest(flags.request));
  *request.mutable_trace_options() = tracing;
  request.mutable_trace_options()->set_omit_fusions(!flags.show_fusions &&
                                                    !shared.wants_json());
  Exchange exchange(shared, flags);
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeResponse response,
                         exchange.Send(request));

  *shared.errors << FormatStandardError(response);
  *shared.errors << FormatNotStored(response.trace());
  if (!shared.wants_json() && (flags.show_fusions || flags.profile_patterns ||
                               tracing.include_steps())) {
    ShowTrace(shared, flags, tracing, response.run_id(), response.trace());
  }
  *shared.errors << FormatChecks(request, response.summary());
  if (flags.show_summary) {
    *shared.errors << FormatSummary(response.summary());
    if (!response.run_id().empty())
      *shared.errors << "run: " << response.run_id() << "\n";
  }

  CANON_RETURN_IF_ERROR(WriteNamedFiles(request, response));
  const bool ok = response.outcome() == v1::OUTCOME_OK;
  // The trace is written first, so that a build system never finds an output
  // without its trace.
  if (ok && !flags.trace_out.empty()) {
    CANON_RETURN_IF_ERROR(
        WriteTrace(shared, response.run_id(), flags.trace_out));
  }
  if (flags.output != kStandardStream) {
    if (ok)
      CANON_RETURN_IF_ERROR(exchange.Write(flags.output, response.output()));
    response.clear_output();
  }
  if (shared.wants_json()) {
    CANON_RETURN_IF_ERROR(WriteOutput(kStandardStream, ToJson(response)));
  } else {
    // Like mlir-opt, a split input that fails still prints its good modules.
    const std::string text =
        MergeStandardOutput(response, std::move(*response.mutable_output()));
    if (flags.owns_process) {
      CANON_RETURN_IF_ERROR(exchange.Write(kStandardStream, text));
    } else {
      *shared.errors << text;
    }
  }
  return ok ? ExitStatus::kDone : ExitStatus::kBadInput;
}

}  // namespace canon::cli
