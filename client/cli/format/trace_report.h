// The parts of a trace as a person reads them. The results may still hold
// control characters from the IR; see Printable.

#ifndef CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_

#include <string>

#include "canon/v1/trace_service.pb.h"

namespace canon::cli {

template <typename Message>
using List = google::protobuf::RepeatedPtrField<Message>;

// A line that says what it is, then whatever it has of ops, diff and IR.
std::string FormatStep(const v1::Step& step);

std::string FormatFusions(const List<v1::Fusion>& fusions);

std::string FormatProfile(const List<v1::PatternProfile>& profile);

std::string FormatAncestry(const v1::Ancestry& ancestry);

std::string FormatDescent(const v1::Descent& descent);

std::string FormatOutcome(const v1::RunInfo& run);
std::string FormatRuns(const List<v1::RunInfo>& runs);

std::string FormatDiff(const v1::DiffRunsResponse& diff);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_TRACE_REPORT_H_
