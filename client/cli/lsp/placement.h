// Finds where a run's diagnostics belong in its input. A diagnostic has its
// op's location, which may name another file, be shared by many ops, or be out
// of date. Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_PLACEMENT_H_
#define CANON_CLIENT_CLI_LSP_PLACEMENT_H_

#include <optional>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "client/cli/lsp/runner.h"

namespace canon::cli {

// Returns a place in the input for each diagnostic of `response`, or nothing
// where none is known for sure.
std::vector<std::optional<v1::Position>> PlaceDiagnostics(
    const Runner& runner, const v1::CanonicalizeRequest& request,
    const v1::CanonicalizeResponse& response);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_PLACEMENT_H_
