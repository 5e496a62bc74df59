// Finds and controls the per-user server, which starts when it is first needed
// and exits when it has been idle. Any number of processes may call these
// functions at once. The canond of each compiler that the SDK built has a
// per-user server of its own.

#ifndef CANON_CLIENT_USER_SERVER_H_
#define CANON_CLIENT_USER_SERVER_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "client/client.h"

namespace canon {

// Connects to the per-user server. Starts `canond` if none is running, or if
// the running one is another build.
absl::StatusOr<Client> ConnectToUserServer(const std::filesystem::path& canond);

// Stops the per-user server of `canond`, by default the running program's
// sibling. Returns whether there was one.
absl::StatusOr<bool> StopUserServer();
absl::StatusOr<bool> StopUserServer(const std::filesystem::path& canond);

// Returns the canond that was built or installed with the running program.
absl::StatusOr<std::filesystem::path> FindSiblingServer();

}  // namespace canon

#endif  // CANON_CLIENT_USER_SERVER_H_
