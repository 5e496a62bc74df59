// Says which canon this is.

#ifndef CANON_PROTO_TRANSPORT_VERSION_H_
#define CANON_PROTO_TRANSPORT_VERSION_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace canon {

inline constexpr char kVersion[] = "0.2.0";

// Returns a value that changes when `program` is rebuilt or reinstalled. It
// comes from the file's metadata, so a client can afford to check it on every
// command.
absl::StatusOr<std::string> BuildId(const std::filesystem::path& program);

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_VERSION_H_
