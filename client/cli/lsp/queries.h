// Asks a server what a hover needs to know. Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_QUERIES_H_
#define CANON_CLIENT_CLI_LSP_QUERIES_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/connect/server_choice.h"

namespace canon::cli {

// Returns the user's newest run that made `text` out of another text, if it is
// among the newest runs of all.
absl::StatusOr<std::optional<v1::RunInfo>> FindProducer(
    const ServerChoice& server, const std::string& text);

// These return a hover's text, which is empty if no op is at `target`. They
// fail with NOT_FOUND if the server no longer has the run.
absl::StatusOr<std::string> AskFate(const ServerChoice& server,
                                    const std::string& run_id,
                                    const std::string& target);
absl::StatusOr<std::string> AskOrigins(const ServerChoice& server,
                                       const v1::RunInfo& run,
                                       const std::string& target);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_QUERIES_H_
