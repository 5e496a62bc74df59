#include "client/cli/format/report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/format/text.h"
#include "proto/messages/checks.h"
#include "proto/messages/proto_time.h"

namespace canon::cli {
namespace {

constexpr size_t kTabStop = 8;

const char* SeverityName(v1::Severity severity) {
  switch (severity) {
    case v1::SEVERITY_WARNING:
      return "warning";
    case v1::SEVERITY_REMARK:
      return "remark";
    case v1::SEVERITY_NOTE:
      return "note";
    default:
      return "error";
  }
}

std::string Heading(const v1::Diagnostic& diagnostic) {
  const v1::Location& at = diagnostic.location();
  const std::string place =
      at.file().empty()
          ? "<unknown>:0"
          : absl::StrCat(at.file(), ":", at.line(), ":", at.column());
  return absl::StrCat(place, ": ", SeverityName(diagnostic.severity()), ": ",
                      at.text(), at.text().empty() ? "" : ": ",
                      diagnostic.message(), "\n");
}

// Returns `line` with a caret under the byte at `column`.
std::string Excerpt(const std::string& line, int column) {
  std::string shown;
  size_t width = 0;
  size_t caret = 0;
  for (int at = 1; const char c : line) {
    if (c == '\t') {
      const size_t gap = kTabStop - width % kTabStop;
      shown.append(gap, ' ');
      width += gap;
    } else {
      shown += c;
      const bool continues_character = (c & 0xC0) == 0x80;
      if (!continues_character) ++width;
    }
    if (++at <= column) caret = width;
  }
  return absl::StrCat(shown, "\n", std::string(caret, ' '), "^\n");
}

const char* DescribeStopReason(const v1::Summary& summary) {
  switch (summary.stopped_by()) {
    case v1::LIMIT_MAX_ITERATIONS:
      return "stopped by max-iterations";
    case v1::LIMIT_MAX_NUM_REWRITES:
      return "stopped by max-num-rewrites";
    case v1::LIMIT_STOP_AFTER_STEP:
      return "stopped by stop-after-step";
    case v1::LIMIT_RECOVERIES:
      return "stopped by too many faults";
    default:
      return summary.converged() ? "converged" : "failed";
  }
}

}  // namespace

std::string FormatDiagnostic(const v1::Diagnostic& diagnostic) {
  std::string text;
  std::string last_excerpt;
  const auto append = [&](const v1::Diagnostic& part) {
    text += Heading(part);
    const std::string excerpt =
        part.has_source_line()
            ? Excerpt(part.source_line(), part.location().column())
            : "";
    if (excerpt != last_excerpt) text += excerpt;
    last_excerpt = excerpt;
  };
  append(diagnostic);
  for (const v1::Diagnostic& note : diagnostic.notes()) append(note);
  return Printable(text);
}

std::string FormatSummary(const v1::Summary& summary) {
  const auto ms = [](const google::protobuf::Duration& duration) {
    return absl::ToDoubleMilliseconds(FromProto(duration));
  };
  const v1::PhaseTimes& times = summary.times();
  return absl::StrFormat(
      "%s, %s; steps: %d, iterations: %d\n"
      "milliseconds: setup %.2f, parse %.2f, verify %.2f, rewrite %.2f, "
      "verify %.2f, print %.2f\n%s",
      summary.changed() ? "changed" : "unchanged", DescribeStopReason(summary),
      summary.steps(), summary.iterations(), ms(times.setup()),
      ms(times.parse()), ms(times.verify_input()), ms(times.rewrite()),
      ms(times.verify_output()), ms(times.print()),
      summary.cached() ? "from the cache\n" : "");
}

std::string FormatChecks(const v1::CanonicalizeRequest& request,
                         const v1::Summary& summary) {
  if (summary.has_checks())
    return Printable(FormatCheckSummary(summary.checks()));
  return request.config().check_rewrites() == v1::CHECK_REWRITES_UNSPECIFIED
             ? ""
             : "canon: warning: the server is too old to check rewrites, so "
               "none was checked\n";
}

std::string FormatNotStored(const v1::Trace& trace) {
  if (trace.not_stored_reason().empty()) return "";
  return "canon: warning: the run was not stored: " +
         Printable(trace.not_stored_reason()) + "\n";
}

}  // namespace canon::cli
