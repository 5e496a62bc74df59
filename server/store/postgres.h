// One connection to PostgreSQL, on which every statement has a time limit. It
// is not thread-safe.
//
// Text is sent as bytea, so that any string is stored as it is, whatever the
// database's encoding and collation. Integers are sent as bigint.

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

// Returns `url` without its password and options, for use in messages. Fails if
// libpq would not accept it. The error does not quote the URL, since any part
// of a malformed one may be a password.
absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url);

struct PostgresTimeouts {
  // The server cancels the statement and rolls it back after this time.
  absl::Duration statement = absl::Seconds(3);
  // The client gives up after hearing nothing for this long. For a write this
  // must exceed `statement`, so that the server's verdict arrives first.
  absl::Duration silence = absl::Seconds(5);
};

class Postgres {
 public:
  // Fails with UNAVAILABLE.
  static absl::StatusOr<std::unique_ptr<Postgres>> Open(const std::string& url);

  ~Postgres();

  // Sets the session's timeouts. Call it before any other statement.
  absl::Status ConfigureSession();

  // Runs one statement. After a failure the connection cannot be used again.
  //
  // The statement was rolled back if this fails with DEADLINE_EXCEEDED, which
  // means a lock or statement timeout, or with FAILED_PRECONDITION. UNKNOWN
  // means that the connection broke or fell silent, so the statement may have
  // committed, or may still commit.
  absl::Status Run(const sql::Statement& statement,
                   const sql::OnRow& on_row = nullptr,
                   const PostgresTimeouts& timeouts = {});

  // Returns whether the server has closed this idle connection, or is about to.
  bool IsBroken() const;

  // Asks the backend to abandon its statement and exit, and returns whether it
  // has exited. This never blocks, so call it again until it returns true.
  bool Disconnect();

 private:
  explicit Postgres(pg_conn* connection) : connection_(connection) {}

  absl::Status Send(const sql::Statement& statement);
  absl::Status AwaitResult(absl::Duration timeout);
  absl::Status LastError() const;

  pg_conn* const connection_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_H_
