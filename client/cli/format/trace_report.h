// Formats the parts of a trace for a person to read. The results may hold
// control characters from the IR, so pass them through Printable.

#ifndef CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_

#include <string>

#include "canon/v1/trace_service.pb.h"

namespace canon::cli {

template <typename Message>
using List = google::protobuf::RepeatedPtrField<Message>;

// Returns a headline, followed by the step's ops, diff and IR where it has
// them.
std::string FormatStep(const v1::Step& step);

std::string FormatFusions(const List<v1::Fusion>& fusions);

std::string Milliseconds(const google::protobuf::Duration& time);

std::string FormatProfile(const List<v1::PatternProfile>& patterns,
                          const List<v1::PassProfile>& passes);

std::string FormatAncestry(const v1::Ancestry& ancestry);

std::string FormatDescent(const v1::Descent& descent);

std::string FormatOutcome(const v1::RunInfo& run);
std::string FormatRuns(const List<v1::RunInfo>& runs);

std::string FormatDiff(const v1::DiffRunsResponse& diff);

std::string FormatStats(const v1::GetPatternStatsResponse& stats);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_
