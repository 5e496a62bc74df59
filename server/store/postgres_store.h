// The store that replicas share: a schema in a PostgreSQL database.

#ifndef CANON_SERVER_STORE_POSTGRES_STORE_H_
#define CANON_SERVER_STORE_POSTGRES_STORE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace canon {

// Fails only for a malformed `url`, because a replica must be able to start
// while its database is down. `on_change` is called, on any thread, with the
// cause when an outage begins and with OK when it ends.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(
    const std::string& url, int64_t max_bytes,
    std::function<void(const absl::Status&)> on_change);

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_STORE_H_
