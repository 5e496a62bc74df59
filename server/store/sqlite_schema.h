// The tables of a SQLite store. docs/storage.md describes them.

#ifndef CANON_SERVER_STORE_SQLITE_SCHEMA_H_
#define CANON_SERVER_STORE_SQLITE_SCHEMA_H_

#include "absl/status/status.h"
#include "server/store/sqlite.h"

namespace canon {

// Makes `database` ready for writing, and creates the tables if it is empty.
// Fails, without having written to it, if it is damaged, is not a store, or is
// of a newer format.
absl::Status PrepareSchema(Sqlite& database);

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_SCHEMA_H_
