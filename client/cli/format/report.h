// The parts of a response as a person reads them.

#ifndef CANON_CLIENT_CLI_FORMAT_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_REPORT_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "canon/v1/diagnostic.pb.h"

namespace canon::cli {

// `file:line:col: error: ...` with the source line and a caret, then the notes.
std::string FormatDiagnostic(const v1::Diagnostic& diagnostic);

std::string FormatSummary(const v1::Summary& summary);

// A warning if the run was not stored; else nothing.
std::string FormatNotStored(const v1::Trace& trace);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_REPORT_H_
