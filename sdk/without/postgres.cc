// Takes the place of server/store/postgres*.cc in a server without libpq.

#include "server/store/postgres.h"

#include "server/store/postgres_store.h"

namespace canon {

absl::StatusOr<std::string> DescribePostgresUrl(const std::string&) {
  return absl::InvalidArgumentError(
      "this server was built without PostgreSQL; install libpq, and configure "
      "with -DCANON_WITH_POSTGRESQL=ON");
}

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(
    const std::string& url, int64_t,
    // NOLINTNEXTLINE(performance-unnecessary-value-param): as declared.
    std::function<void(const absl::Status&)>) {
  return DescribePostgresUrl(url).status();
}

}  // namespace canon
