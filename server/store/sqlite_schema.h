// The tables of a SQLite store. docs/storage.md describes them.

#ifndef CANON_SERVER_STORE_SQLITE_SCHEMA_H_
#define CANON_SERVER_STORE_SQLITE_SCHEMA_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/sqlite.h"

namespace canon {

// Returns the store's format, or 0 for an empty database, and writes nothing.
// Fails if the database is damaged, is not a store, or has a newer format.
absl::StatusOr<int64_t> ReadFormat(Sqlite& database);

// Creates the tables of an empty database, and migrates those of an older
// format. Only these two cases take the write lock.
absl::Status MigrateSchema(Sqlite& database);

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_SCHEMA_H_
