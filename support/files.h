// Reads a command's input and writes its output. The path "-" is the standard
// stream. Errors are INVALID_ARGUMENT, since it is the user who named the file.

#ifndef CANON_SUPPORT_FILES_H_
#define CANON_SUPPORT_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace canon {

inline constexpr char kStandardStream[] = "-";

absl::StatusOr<std::string> ReadInput(const std::string& path);

// Replaces a regular file in one step, so a failure leaves it as it was.
// Anything else, such as a pipe, a device, a symbolic link or a file in a
// read-only folder, is written directly.
absl::Status WriteOutput(const std::string& path, absl::string_view contents);

}  // namespace canon

#endif  // CANON_SUPPORT_FILES_H_
