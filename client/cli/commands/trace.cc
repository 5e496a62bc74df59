#include "client/cli/commands/trace.h"

#include <unistd.h>

#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands/export.h"
#include "client/cli/format/attempt_report.h"
#include "client/cli/format/report.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"
#include "client/utf8.h"
#include "proto/messages/checks.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/recoveries.h"
#include "support/files.h"

namespace canon::cli {
namespace {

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

v1::ListStepsRequest MakeStepsRequest(const TraceFlags& flags) {
  v1::ListStepsRequest request;
  v1::StepFilter& filter = *request.mutable_filter();
  filter.set_pattern(flags.pattern);
  filter.set_kind(Words<v1::StepKind>()[flags.kind]);
  filter.set_op(flags.op);
  filter.set_location(MaskInvalidUtf8(flags.location));
  filter.set_number(flags.step);
  request.set_include_diffs(flags.diff);
  request.set_include_ir(flags.ir);
  return request;
}

// Returns a page, and completes its last step from the pages after it.
absl::StatusOr<v1::ListStepsResponse> ListWholeSteps(
    const Client& client, v1::ListStepsRequest request) {
  CANON_ASSIGN_OR_RETURN(v1::ListStepsResponse page, client.ListSteps(request));
  request.set_page_size(1);
  request.clear_include_diffs();
  request.clear_include_ir();
  while (page.last_step_continues()) {
    request.set_page_token(page.next_page_token());
    CANON_ASSIGN_OR_RETURN(const v1::ListStepsResponse next,
                           client.ListSteps(request));
    v1::Step& step = *page.mutable_steps()->rbegin();
    for (const v1::Step& rest : next.steps()) {
      step.mutable_created()->MergeFrom(rest.created());
      step.mutable_modified()->MergeFrom(rest.modified());
      step.mutable_replaced()->MergeFrom(rest.replaced());
      step.mutable_erased()->MergeFrom(rest.erased());
    }
    page.set_next_page_token(next.next_page_token());
    page.set_last_step_continues(next.last_step_continues());
  }
  return page;
}

// Puts what else a run has to say before, between and after its steps.
class StepsReport {
 public:
  explicit StepsReport(const v1::GetRunResponse& run) : run_(run) {}

  std::string Begin() const {
    std::string text;
    for (const v1::Diagnostic& diagnostic : run_.diagnostics())
      text += FormatDiagnostic(diagnostic);
    return text;
  }

  std::string Add(const List<v1::Step>& steps) {
    has_steps_ |= !steps.empty();
    std::string text;
    for (const v1::Step& step : steps) {
      text += RecoveriesBefore(step.number());
      text += FormatStep(step);
    }
    return text;
  }

  std::string End(bool is_filtered, bool is_whole) {
    std::string text = is_whole ? RecoveriesBefore(INT64_MAX) : "";
    if (run_.run().summary().has_checks())
      text += FormatCheckSummary(run_.run().summary().checks());
    if (!has_steps_ && is_filtered) text += "no step matches\n";
    if (!run_.profile().empty() || !run_.pass_profile().empty())
      text += FormatProfile(run_.profile(), run_.pass_profile());
    return text;
  }

 private:
  std::string RecoveriesBefore(int64_t step) {
    std::string text;
    for (; recoveries_ < run_.recoveries_size() &&
           run_.recoveries(recoveries_).after_step() < step;
         ++recoveries_)
      text += FormatRecovery(run_.recoveries(recoveries_)) + "\n";
    return text;
  }

  const v1::GetRunResponse& run_;
  int recoveries_ = 0;
  bool has_steps_ = false;
};

Result Export(const SharedFlags& shared, const std::string& run,
              v1::ExportFormat format, const std::string& output) {
  v1::ExportRunRequest request;
  request.set_run_id(run);
  request.set_format(format);
  CANON_RETURN_IF_ERROR(
      ExportToFile(shared, request, output.empty() ? kStandardStream : output));
  return ExitStatus::kDone;
}

}  // namespace

Result TraceShow(const SharedFlags& shared, const TraceFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const ResolvedRun run, ResolvedRun::Of(shared, flags));
  v1::ListStepsRequest request = MakeStepsRequest(flags);
  request.set_run_id(run.found.run().run_id());
  StepsReport report(run.found);
  std::string text = run.Heading() + report.Begin();
  v1::ListStepsResponse all;
  const int limit = flags.step_limit.value_or(0);
  int left = limit == 0 ? INT32_MAX : limit;
  do {
    request.set_page_size(left);  // Each page of diffs costs a replay.
    CANON_ASSIGN_OR_RETURN(const v1::ListStepsResponse page,
                           ListWholeSteps(run.client, request));
    left -= page.steps_size();
    request.set_page_token(page.next_page_token());
    if (shared.wants_json()) {
      all.MergeFrom(page);
      continue;
    }
    // A run may be too long to hold, so text is written page by page.
    text += report.Add(page.steps());
    CANON_RETURN_IF_ERROR(
        WriteOutput(kStandardStream, Printable(std::exchange(text, ""))));
  } while (!request.page_token().empty() && left > 0);
  all.set_next_page_token(request.page_token());
  if (!request.page_token().empty())
    std::cerr << "canon: these are the first " << limit << "\n";
  return shared.Report(all, [&] {
    return report.End(/*is_filtered=*/request.filter().ByteSizeLong() > 0,
                      /*is_whole=*/request.page_token().empty());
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
  // An op that became a constant shares in every later merge of that constant.
  constexpr int kStepsForReaders = 100;
  v1::FateRequest request;
  request.set_max_steps(
      flags.step_limit.value_or(shared.wants_json() ? 0 : kStepsForReaders));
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
