// The folders of the per-user server, on which client and server must agree.

#ifndef CANON_BASE_USER_DIRS_H_
#define CANON_BASE_USER_DIRS_H_

#include <filesystem>

#include "absl/status/statusor.h"

namespace canon {

// The per-user server's socket, inside the runtime folder.
inline constexpr char kSocketName[] = "canond.sock";

// Returns `$XDG_RUNTIME_DIR/canon`, or `/tmp/canon-UID` where there is no such
// folder, after creating it. Fails if another user could have tampered with it.
absl::StatusOr<std::filesystem::path> UserRuntimeDir();

}  // namespace canon

#endif  // CANON_BASE_USER_DIRS_H_
