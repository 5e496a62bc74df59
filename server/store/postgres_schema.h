// The tables of a PostgreSQL store. docs/storage.md describes them.

#ifndef CANON_SERVER_STORE_POSTGRES_SCHEMA_H_
#define CANON_SERVER_STORE_POSTGRES_SCHEMA_H_

#include "absl/status/status.h"
#include "server/store/postgres.h"

namespace canon {

// Turns a new connection to the schema `canon`, and creates the tables if there
// are none. Fails, without having written, if the schema is another program's
// or of a newer format.
absl::Status PrepareSchema(Postgres& database);

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_SCHEMA_H_
