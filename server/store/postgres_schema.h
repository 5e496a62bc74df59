// The tables of a PostgreSQL store. docs/storage.md describes them.

#ifndef CANON_SERVER_STORE_POSTGRES_SCHEMA_H_
#define CANON_SERVER_STORE_POSTGRES_SCHEMA_H_

#include "absl/status/status.h"
#include "server/store/postgres.h"

namespace canon {

// Points a new connection at the schema `canon`, and creates the tables if
// there are none. Fails without writing anything if the schema belongs to
// another program or has a newer format.
absl::Status PrepareSchema(Postgres& database);

// Fails if another session holds a table lock that would block an insertion.
absl::Status CheckTablesAreUnlocked(Postgres& database);

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_SCHEMA_H_
