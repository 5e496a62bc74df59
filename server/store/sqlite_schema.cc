#include "server/store/sqlite_schema.h"

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "server/store/format.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int64_t kApplicationId = 0x43414E4E;  // "CANN"

struct Table {
  int64_t since_format;
  const char* definition;
};

// The blobs have a table of their own so that a scan of the runs stays short.
constexpr Table kTables[] = {
    {1, R"(CREATE TABLE runs (
         sequence INTEGER PRIMARY KEY,
         run_id TEXT NOT NULL UNIQUE,
         time_micros INTEGER NOT NULL,
         input_name TEXT NOT NULL,
         outcome INTEGER NOT NULL,
         info BLOB NOT NULL))"},
    {1, R"(CREATE TABLE records (
         sequence INTEGER PRIMARY KEY,
         record BLOB NOT NULL))"},
    {1, R"(CREATE TABLE labels (
         sequence INTEGER NOT NULL,
         key TEXT NOT NULL,
         value TEXT NOT NULL,
         PRIMARY KEY (sequence, key)) WITHOUT ROWID)"},
    {1, R"(CREATE TABLE patterns (
         sequence INTEGER NOT NULL,
         pattern TEXT NOT NULL,
         steps INTEGER NOT NULL,
         PRIMARY KEY (sequence, pattern)) WITHOUT ROWID)"},
    {2, R"(CREATE TABLE answers (
         sequence INTEGER PRIMARY KEY,
         key BLOB NOT NULL UNIQUE,
         entry BLOB NOT NULL))"},
};

// Returns the format, which is 0 for an empty database.
absl::StatusOr<int64_t> CheckFormat(Sqlite& database) {
  int64_t tables = 0;
  int64_t application = 0;
  int64_t format = 0;
  // One statement, as another server may be creating the tables right now.
  CANON_RETURN_IF_ERROR(database.Run(
      "SELECT (SELECT count(*) FROM sqlite_schema), application_id, "
      "user_version FROM pragma_application_id, pragma_user_version",
      {}, [&](const sql::Row& row) {
        tables = row.Integer(0);
        application = row.Integer(1);
        format = row.Integer(2);
      }));
  if (tables == 0 && application == 0 && format == 0) return 0;
  if (application != kApplicationId) {
    return absl::FailedPreconditionError("it is another program's database");
  }
  CANON_RETURN_IF_ERROR(CheckStoreFormat(format));
  return format;
}

}  // namespace

absl::Status PrepareSchema(Sqlite& database) {
  CANON_RETURN_IF_ERROR(CheckFormat(database).status());
  // A commit is then a write to the log, which outlives the process without
  // waiting for the disk.
  CANON_RETURN_IF_ERROR(database.Run("PRAGMA journal_mode = WAL"));
  CANON_RETURN_IF_ERROR(database.Run("PRAGMA synchronous = NORMAL"));
  CANON_RETURN_IF_ERROR(database.Run("PRAGMA journal_size_limit = 8388608"));
  // Debian's default overwrites every evicted run with zeros.
  CANON_RETURN_IF_ERROR(database.Run("PRAGMA secure_delete = FAST"));
  return database.Transact([&]() -> absl::Status {
    CANON_ASSIGN_OR_RETURN(const int64_t format, CheckFormat(database));
    if (format == kStoreFormat) return absl::OkStatus();
    for (const Table& table : kTables) {
      if (table.since_format <= format) continue;
      CANON_RETURN_IF_ERROR(database.Run(table.definition));
    }
    CANON_RETURN_IF_ERROR(
        database.Run(absl::StrCat("PRAGMA application_id = ", kApplicationId)));
    return database.Run(absl::StrCat("PRAGMA user_version = ", kStoreFormat));
  });
}

}  // namespace canon
