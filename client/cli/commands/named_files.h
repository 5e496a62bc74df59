// The files that mlir-opt's flags name. A server opens none, so they travel
// with the request and the response.

#ifndef CANON_CLIENT_CLI_COMMANDS_NAMED_FILES_H_
#define CANON_CLIENT_CLI_COMMANDS_NAMED_FILES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "canon/v1/canonicalize.pb.h"

namespace canon::cli {

// Returns the files that the flag or pass `name` reads, according to `text`,
// which holds its options. There are none unless all are regular files.
std::vector<std::string> FilesReadBy(const std::string& name,
                                     absl::string_view text);

// `flag` is "--NAME=VALUE". Returns the file or folder that it writes, if any.
std::optional<std::string> PathWrittenBy(absl::string_view flag);

absl::Status AttachNamedFiles(const std::vector<std::string>& paths,
                              v1::CanonicalizeRequest& request);

// Writes the files of `response`. Fails for one that `request` has not named,
// so a server cannot write where it likes.
absl::Status WriteNamedFiles(const v1::CanonicalizeRequest& request,
                             const v1::CanonicalizeResponse& response);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_NAMED_FILES_H_
