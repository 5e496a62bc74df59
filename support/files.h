// Reads a command's input and writes its output. The path "-" is the standard
// stream. Errors are INVALID_ARGUMENT, since it is the user who named the file.

#ifndef CANON_SUPPORT_FILES_H_
#define CANON_SUPPORT_FILES_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace canon {

inline constexpr char kStandardStream[] = "-";

// Fails if an input of this size cannot be sent to any server.
absl::Status CheckFitsMessage(const std::string& path, size_t size);

absl::StatusOr<std::string> ReadInput(const std::string& path);

// Replaces a regular file in one step, so a failure leaves it as it was.
// Anything else, such as a pipe, a device, a symbolic link or a file in a
// read-only folder, is written directly.
absl::Status WriteOutput(const std::string& path, absl::string_view contents);

// Does the same for contents that come in pieces. `produce` passes each to a
// sink, and returns false as soon as that does.
using Sink = absl::FunctionRef<bool(absl::string_view)>;
using Producer = absl::FunctionRef<bool(Sink)>;
absl::Status WriteOutputInPieces(const std::string& path, Producer produce);

}  // namespace canon

#endif  // CANON_SUPPORT_FILES_H_
