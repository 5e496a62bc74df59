// The folders of the per-user server, on which client and server must agree.

#ifndef CANON_PROTO_TRANSPORT_USER_DIRS_H_
#define CANON_PROTO_TRANSPORT_USER_DIRS_H_

#include <filesystem>

#include "absl/status/statusor.h"

namespace canon {

// The per-user server's socket has this name in the runtime folder.
inline constexpr char kSocketName[] = "canond.sock";

// Returns `$XDG_RUNTIME_DIR/canon`, or `/tmp/canon-UID` where that cannot hold
// a socket, after creating it. Fails if another user could have tampered with
// it.
absl::StatusOr<std::filesystem::path> UserRuntimeDir();

// Returns `$XDG_DATA_HOME/canon` or `~/.local/share/canon`, which need not
// exist. For a user without a home, it is the runtime folder.
absl::StatusOr<std::filesystem::path> UserDataDir();

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_USER_DIRS_H_
