// Sorts out the flags that the client does not know. The client links no MLIR,
// so only the server can tell a pass from an option.

#ifndef CANON_CLIENT_CLI_COMMANDS_RESOLVE_FLAGS_H_
#define CANON_CLIENT_CLI_COMMANDS_RESOLVE_FLAGS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"
#include "client/cli/commands/request.h"

namespace canon::cli {

// Moves the options out of `flags.passes`, and their values out of `operands`.
// The result is a flag or a pass that the server denies, if there is one.
absl::StatusOr<std::optional<v1::Flag>> ResolveFlags(
    const SharedFlags& shared, RequestFlags& flags,
    std::vector<std::string>& operands);

// Does the same for a command with one input, which it sets.
absl::StatusOr<std::optional<v1::Flag>> ResolveFlags(const SharedFlags& shared,
                                                     RequestFlags& flags);

// Returns the error for a denied flag, and OK for none.
absl::Status Refuse(const std::optional<v1::Flag>& denied);

// Fails if a flag writes a file. That suits no command that makes several runs.
absl::Status RefuseWrittenFiles(const RequestFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_RESOLVE_FLAGS_H_
