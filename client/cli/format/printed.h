// Puts what passes have printed back among the output and the diagnostics.

#ifndef CANON_CLIENT_CLI_FORMAT_PRINTED_H_
#define CANON_CLIENT_CLI_FORMAT_PRINTED_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"

namespace canon::cli {

// Returns the diagnostics and the text for standard error, in their order.
std::string FormatStandardError(const v1::CanonicalizeResponse& response);

// Returns `output`, with the text for standard output in its places. `output`
// is the response's, or empty if that goes elsewhere.
std::string MergeStandardOutput(const v1::CanonicalizeResponse& response,
                                std::string output);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_PRINTED_H_
