// Formats the parts of a response for a person to read.

#ifndef CANON_CLIENT_CLI_FORMAT_REPORT_H_
#define CANON_CLIENT_CLI_FORMAT_REPORT_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "canon/v1/diagnostic.pb.h"

namespace canon::cli {

// Returns `file:line:col: error: ...` with the source line and a caret,
// followed by the notes.
std::string FormatDiagnostic(const v1::Diagnostic& diagnostic);

std::string FormatSummary(const v1::Summary& summary);

// Returns a warning if the run was not stored, and otherwise an empty string.
std::string FormatNotStored(const v1::Trace& trace);

// Returns the summary of the verdicts, or a warning if a request for them was
// not met.
std::string FormatChecks(const v1::CanonicalizeRequest& request,
                         const v1::Summary& summary);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_REPORT_H_
