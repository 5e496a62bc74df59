#include "client/cli/commands/trace_builds.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "client/cli/commands/request.h"
#include "client/cli/format/build_report.h"
#include "client/cli/format/trace_report.h"
#include "client/utf8.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/proto_time.h"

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

// Keeps the patterns whose `field` is `wanted`, unless that is empty.
absl::Status Narrow(const char* flag, const std::string& wanted,
                    const std::string& (v1::PatternCoverage::*field)() const,
                    List<v1::PatternCoverage>& patterns) {
  if (wanted.empty() || patterns.empty()) return absl::OkStatus();
  std::set<std::string> known;
  for (const v1::PatternCoverage& each : patterns)
    known.insert((each.*field)());
  known.erase("");
  if (!known.contains(wanted)) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, ": these runs have no patterns for '", wanted,
                     "', only for ", absl::StrJoin(known, ", ")));
  }
  patterns.erase(std::remove_if(patterns.begin(), patterns.end(),
                                [&](const v1::PatternCoverage& each) {
                                  return (each.*field)() != wanted;
                                }),
                 patterns.end());
  return absl::OkStatus();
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

Result TraceCoverage(const SharedFlags& shared, const TraceFlags& flags) {
  v1::GetCoverageRequest request;
  CANON_ASSIGN_OR_RETURN(*request.mutable_filter(), MakeRunFilter(flags));
  request.set_page_size(INT32_MAX);  // Each page reads all the runs.
  CANON_ASSIGN_OR_RETURN(
      v1::GetCoverageResponse all, shared.WithClient([&](const Client& client) {
        return client.AllPages(&Client::GetCoverage, request);
      }));
  if (all.runs() + all.older_runs() == 0)
    return absl::NotFoundError("no stored run matches");
  CANON_RETURN_IF_ERROR(Narrow("--pass", flags.pass, &v1::PatternCoverage::pass,
                               *all.mutable_patterns()));
  CANON_RETURN_IF_ERROR(Narrow("--dialect", flags.dialect,
                               &v1::PatternCoverage::dialect,
                               *all.mutable_patterns()));
  return shared.Report(all, [&] { return FormatCoverage(all); });
}

Result TraceCompare(const SharedFlags& shared, const TraceFlags& flags) {
  v1::CompareBuildsRequest request;
  CANON_RETURN_IF_ERROR(ParseLabels(
      flags.base_labels, *request.mutable_base()->mutable_labels(), "--base"));
  CANON_RETURN_IF_ERROR(ParseLabels(
      flags.new_labels, *request.mutable_new_()->mutable_labels(), "--new"));
  CANON_ASSIGN_OR_RETURN(const v1::CompareBuildsResponse all,
                         shared.WithClient([&](const Client& client) {
                           return client.AllPages(&Client::CompareBuilds,
                                                  request);
                         }));
  return shared.Report(all, [&] { return FormatComparison(all); });
}

}  // namespace canon::cli
