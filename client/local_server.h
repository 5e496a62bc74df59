// Starts a private server, for sandboxes and remote execution. The server has
// no address and writes no file. It ends with the last copy of its client, or
// with this process, however that ends.

#ifndef CANON_CLIENT_LOCAL_SERVER_H_
#define CANON_CLIENT_LOCAL_SERVER_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/client.h"

namespace canon {

// Without `workers`, the server has its default number of them. `flags` are
// passed on to canond.
absl::StatusOr<Client> StartLocalServer(
    const std::filesystem::path& canond,
    std::optional<int> workers = std::nullopt,
    const std::vector<std::string>& flags = {});

}  // namespace canon

#endif  // CANON_CLIENT_LOCAL_SERVER_H_
