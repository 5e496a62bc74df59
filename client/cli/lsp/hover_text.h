// Words the answers to a hover, in Markdown of a bounded size. Whatever comes
// from the IR is in a code block, and so stays text. Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_HOVER_TEXT_H_
#define CANON_CLIENT_CLI_LSP_HOVER_TEXT_H_

#include <string>

#include "absl/status/status.h"
#include "canon/v1/trace_service.pb.h"

namespace canon::cli {

// `is_cut` says that the answer goes on in another page.
std::string FateHover(v1::Descent descent, bool is_cut);
std::string OriginsHover(const v1::RunInfo& run, v1::Ancestry ancestry,
                         bool is_cut);

// `what` must be our own words.
std::string FailureHover(const char* what, const absl::Status& status);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_HOVER_TEXT_H_
