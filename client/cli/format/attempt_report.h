// Formats the answer of `canon trace why-not`.

#ifndef CANON_CLIENT_CLI_FORMAT_ATTEMPT_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_ATTEMPT_REPORT_H_

#include <string>

#include "canon/v1/trace.pb.h"
#include "client/cli/format/trace_report.h"

namespace canon::cli {

std::string FormatAttempts(const List<v1::Attempt>& attempts);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_ATTEMPT_REPORT_H_
