#include "client/cli/commands/trace.h"

#include <unistd.h>

#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "client/cli/commands/request.h"
#include "client/cli/format/attempt_report.h"
#include "client/cli/format/report.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"
#include "client/utf8.h"
#include "proto/messages/checks.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/proto_time.h"
#include "proto/messages/recoveries.h"
#include "support/files.h"

namespace canon::cli {
namespace {

// Parses a time ago, such as "2h", or a date or time. Without a zone it is
// local time.
absl::StatusOr<google::protobuf::Timestamp> ParseTime(const char* flag,
                                                      const std::string& text) {
  if (absl::Duration ago; absl::ParseDuration(text, &ago)) {
    return ToProto(absl::Now() - ago);
  }
  for (const char* format :
       {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S",
        "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    if (absl::Time time;
        absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr)) {
      return ToProto(time);
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(flag,
                   " takes a time such as 2026-01-31, 2026-01-31T09:00:00Z, or "
                   "90m for that long ago, not '",
                   text, "'"));
}

absl::StatusOr<v1::RunFilter> MakeRunFilter(const TraceFlags& flags) {
  v1::RunFilter filter;
  CANON_RETURN_IF_ERROR(ParseLabels(flags.labels, *filter.mutable_labels()));
  // File names were masked when they were stored, so the filter must match.
  filter.set_file(
      MaskInvalidUtf8(std::string(absl::StripPrefix(flags.file, "./"))));
  filter.set_pattern(flags.pattern);
  filter.set_outcome(Words<v1::Outcome>()[flags.outcome]);
  if (!flags.since.empty()) {
    CANON_ASSIGN_OR_RETURN(*filter.mutable_since(),
                           ParseTime("--since", flags.since));
  }
  if (!flags.until.empty()) {
    CANON_ASSIGN_OR_RETURN(*filter.mutable_until(),
                           ParseTime("--until", flags.until));
  }
  return filter;
}

// A run whose id has been looked up once, because "last" may mean another run
// by the time the next page is fetched.
struct ResolvedRun {
  static absl::StatusOr<ResolvedRun> Of(const SharedFlags& shared,
                                        const TraceFlags& flags) {
    CANON_ASSIGN_OR_RETURN(const Client client, shared.Connect());
    v1::GetRunRequest request;
    request.set_run_id(flags.run);
    CANON_ASSIGN_OR_RETURN(v1::GetRunResponse found, client.GetRun(request));
    return ResolvedRun{client, std::move(found)};
  }

  template <typename Call, typename Request>
  auto AllPages(Call call, Request request) const {
    request.set_run_id(found.run().run_id());
    return client.AllPages(call, std::move(request));
  }

  // Says which run "last" turned out to be.
  std::string Heading() const {
    const v1::RunInfo& info = found.run();
    return absl::StrCat("run ", info.run_id(), " of ", info.input_name(), ": ",
                        FormatOutcome(info), ", ",
                        Count(info.summary().steps(), "step"), "\n");
  }

  Client client;
  v1::GetRunResponse found;
};

// Merges the parts of each answer that was split over several pages.
template <typename Answer>
void JoinPages(List<Answer>& answers) {
  List<Answer> joined;
  for (Answer& answer : answers) {
    if (joined.empty() || joined.rbegin()->op().id() != answer.op().id()) {
      *joined.Add() = std::move(answer);
    } else {
      answer.clear_op();
      joined.rbegin()->MergeFrom(answer);
    }
  }
  answers = std::move(joined);
}

template <typename Answer>
std::string Paragraphs(const List<Answer>& answers,
                       std::string (*format)(const Answer&)) {
  return absl::StrJoin(answers, "\n",
                       [format](std::string* out, const Answer& answer) {
                         out->append(format(answer));
                       });
}

Result Export(const SharedFlags& shared, const std::string& run,
              v1::ExportFormat format, const std::string& output) {
  v1::ExportRunRequest request;
  request.set_run_id(run);
  request.set_format(format);
  CANON_ASSIGN_OR_RETURN(const std::string document,
                         shared.WithClient([&](const Client& client) {
                           return client.ExportRun(request);
                         }));
  CANON_RETURN_IF_ERROR(
      WriteOutput(output.empty() ? kStandardStream : output, document));
  return ExitStatus::kDone;
}

}  // namespace

Result TraceList(const SharedFlags& shared, const TraceFlags& flags) {
  v1::ListRunsRequest request;
  CANON_ASSIGN_OR_RETURN(*request.mutable_filter(), MakeRunFilter(flags));
  CANON_ASSIGN_OR_RETURN(const Client client, shared.Connect());
  v1::ListRunsResponse all;
  do {
    if (flags.limit != 0) request.set_page_size(flags.limit - all.runs_size());
    CANON_ASSIGN_OR_RETURN(const v1::ListRunsResponse page,
                           client.ListRuns(request));
    all.mutable_runs()->MergeFrom(page.runs());
    all.set_next_page_token(page.next_page_token());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && all.runs_size() != flags.limit);
  if (!all.next_page_token().empty()) {
    std::cerr << "canon: these are the newest " << flags.limit
              << "; --limit=0 lists all\n";
  }
  return shared.Report(all, [&] { return FormatRuns(all.runs()); });
}

Result TraceShow(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  v1::ListStepsRequest request;
  v1::StepFilter& filter = *request.mutable_filter();
  filter.set_pattern(flags.pattern);
  filter.set_kind(Words<v1::StepKind>()[flags.kind]);
  filter.set_op(flags.op);
  filter.set_location(MaskInvalidUtf8(flags.location));
  filter.set_number(flags.step);
  request.set_include_diffs(flags.diff);
  request.set_include_ir(flags.ir);
  request.set_page_size(INT32_MAX);  // Each page of diffs costs a replay.
  CANON_ASSIGN_OR_RETURN(const v1::ListStepsResponse steps,
                         run.AllPages(&Client::ListSteps, request));
  return shared.Report(steps, [&] {
    std::string text = run.Heading();
    for (const v1::Diagnostic& diagnostic : run.found.diagnostics()) {
      text += FormatDiagnostic(diagnostic);
    }
    auto recovery = steps.recoveries().begin();
    const auto add_recoveries_before = [&](int64_t step) {
      for (; recovery != steps.recoveries().end() &&
             recovery->after_step() < step;
           ++recovery) {
        text += FormatRecovery(*recovery) + "\n";
      }
    };
    for (const v1::Step& step : steps.steps()) {
      add_recoveries_before(step.number());
      text += FormatStep(step);
    }
    add_recoveries_before(INT64_MAX);
    if (run.found.run().summary().has_checks())
      text += FormatCheckSummary(run.found.run().summary().checks());
    if (steps.steps().empty() && filter.ByteSizeLong() > 0)
      text += "no step matches\n";
    if (!run.found.profile().empty())
      text += FormatProfile(run.found.profile());
    return text;
  });
}

Result TraceFusions(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  CANON_ASSIGN_OR_RETURN(
      const v1::ListFusionsResponse all,
      run.AllPages(&Client::ListFusions, v1::ListFusionsRequest()));
  return shared.Report(
      all, [&] { return run.Heading() + FormatFusions(all.fusions()); });
}

Result TraceWhy(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  v1::WhyRequest request;
  request.set_target(MaskInvalidUtf8(flags.target));
  request.set_page_size(INT32_MAX);
  CANON_ASSIGN_OR_RETURN(v1::WhyResponse all,
                         run.AllPages(&Client::Why, request));
  JoinPages(*all.mutable_ancestries());
  return shared.Report(all, [&] {
    return run.Heading() + Paragraphs(all.ancestries(), FormatAncestry);
  });
}

Result TraceFate(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  v1::FateRequest request;
  request.set_target(MaskInvalidUtf8(flags.target));
  request.set_page_size(INT32_MAX);
  CANON_ASSIGN_OR_RETURN(v1::FateResponse all,
                         run.AllPages(&Client::Fate, request));
  JoinPages(*all.mutable_descents());
  return shared.Report(all, [&] {
    return run.Heading() + Paragraphs(all.descents(), FormatDescent);
  });
}

Result TraceWhyNot(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  v1::WhyNotRequest request;
  request.set_target(MaskInvalidUtf8(flags.target));
  request.set_pattern(flags.pattern);
  request.set_page_size(INT32_MAX);  // Each page costs a replay.
  CANON_ASSIGN_OR_RETURN(const v1::WhyNotResponse all,
                         run.AllPages(&Client::WhyNot, request));
  return shared.Report(
      all, [&] { return run.Heading() + FormatAttempts(all.attempts()); });
}

Result TraceStats(const SharedFlags& shared, const TraceFlags& flags) {
  v1::GetPatternStatsRequest request;
  CANON_ASSIGN_OR_RETURN(*request.mutable_filter(), MakeRunFilter(flags));
  CANON_ASSIGN_OR_RETURN(const v1::GetPatternStatsResponse all,
                         shared.WithClient([&](const Client& client) {
                           return client.AllPages(&Client::GetPatternStats,
                                                  request);
                         }));
  return shared.Report(all, [&] { return FormatStats(all); });
}

Result TraceDiff(const SharedFlags& shared, const TraceFlags& flags) {
  v1::DiffRunsRequest request;
  request.set_first_run_id(flags.run);
  request.set_second_run_id(flags.other_run);
  CANON_ASSIGN_OR_RETURN(const v1::DiffRunsResponse diff,
                         shared.WithClient([&](const Client& client) {
                           return client.DiffRuns(request);
                         }));
  return shared.Report(diff, [&] { return FormatDiff(diff); });
}

Result TraceExport(const SharedFlags& shared, const TraceFlags& flags) {
  return Export(shared, flags.run,
                shared.format == "perfetto" ? v1::EXPORT_FORMAT_PERFETTO
                                            : v1::EXPORT_FORMAT_JSON,
                flags.output);
}

Result TraceView(const SharedFlags& shared, const TraceFlags& flags) {
  if (!flags.output.empty() || isatty(STDOUT_FILENO) == 0) {
    return Export(shared, flags.run, v1::EXPORT_FORMAT_HTML, flags.output);
  }
  // Nobody wants to read a page's source in a terminal.
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  const std::string& id = run.found.run().run_id();
  const std::string path = "canon-" + id + ".html";
  CANON_RETURN_IF_ERROR(
      Export(shared, id, v1::EXPORT_FORMAT_HTML, path).status());
  std::cout << path << "\n";
  return ExitStatus::kDone;
}

}  // namespace canon::cli
