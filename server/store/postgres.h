// One connection to PostgreSQL, on which no statement waits for good. Not
// thread-safe.
//
// Text travels as bytea, so that any string is stored as it is, whatever the
// database's encoding and collation. Integers are bigint.

#ifndef CANON_SERVER_STORE_POSTGRES_H_
#define CANON_SERVER_STORE_POSTGRES_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/sql.h"

struct pg_conn;

namespace canon {

// `url` without its password and options. Fails if it is not a URL that libpq
// reads, and does not quote it.
absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url);

class Postgres {
 public:
  // Fails with UNAVAILABLE.
  static absl::StatusOr<std::unique_ptr<Postgres>> Open(const std::string& url);

  ~Postgres();

  // Whether the database has hung up, or is about to.
  bool IsClosed() const;

  // Fails with UNAVAILABLE if the connection is lost, with DEADLINE_EXCEEDED if
  // it is silent for `patience`, and else with FAILED_PRECONDITION. After a
  // failure the connection is of no more use.
  absl::Status Run(const sql::Statement& statement, absl::Duration patience,
                   const sql::OnRow& on_row = nullptr);

 private:
  explicit Postgres(pg_conn* connection) : connection_(connection) {}

  absl::Status Send(const sql::Statement& statement);
  absl::Status AwaitResult(absl::Duration patience);
  absl::Status LastError() const;

  pg_conn* const connection_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_H_
