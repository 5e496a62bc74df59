// The folders of a per-user server, on which client and server must agree.
//
// A compiler of one's own has folders of its own, named for the compiler and
// for the folder of its canond. They do not depend on the XDG_* variables,
// because lit strips those, and the user's shell must find the same server.

#ifndef CANON_PROTO_TRANSPORT_USER_DIRS_H_
#define CANON_PROTO_TRANSPORT_USER_DIRS_H_

#include <filesystem>

#include "absl/status/statusor.h"

namespace canon {

// The per-user server's socket has this name in the runtime folder.
inline constexpr char kSocketName[] = "canond.sock";

// This file lies beside the canond of a compiler of one's own, and holds the
// compiler's name.
inline constexpr char kCompilerNameFile[] = "canond.name";

// Returns `$XDG_RUNTIME_DIR/canon`, or `/tmp/canon-UID` where that cannot hold
// a socket, after creating it. A compiler gets `/tmp/canon-UID/NAME-HASH`.
// Fails if another user could have tampered with it.
absl::StatusOr<std::filesystem::path> UserRuntimeDir(
    const std::filesystem::path& canond);

// Returns `$XDG_DATA_HOME/canon` or `~/.local/share/canon`, which need not
// exist. A compiler gets `~/.local/share/canon/compilers/NAME-HASH`. For a user
// without a home, it is the runtime folder.
absl::StatusOr<std::filesystem::path> UserDataDir(
    const std::filesystem::path& canond);

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_USER_DIRS_H_
