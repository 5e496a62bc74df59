// Formats answers about whole builds for a person to read. The results may hold
// control characters from file names, so pass them through Printable.

#ifndef CANON_CLIENT_CLI_FORMAT_BUILD_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_BUILD_REPORT_H_

#include <string>

#include "canon/v1/builds.pb.h"

namespace canon::cli {

std::string FormatComparison(const v1::CompareBuildsResponse& comparison);

std::string FormatCoverage(const v1::GetCoverageResponse& coverage);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_BUILD_REPORT_H_
