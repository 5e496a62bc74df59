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

// The blobs have their own table, so that a scan of `runs` reads few pages.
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
    {5, R"(CREATE TABLE usages (
         sequence INTEGER PRIMARY KEY,
         usage BLOB NOT NULL))"},
    {5, R"(CREATE TABLE pages (
         sequence INTEGER NOT NULL,
         number INTEGER NOT NULL,
         page BLOB NOT NULL,
         PRIMARY KEY (sequence, number)))"},
};

}  // namespace

absl::StatusOr<int64_t> ReadFormat(Sqlite& database) {
  int64_t tables = 0;
  int64_t application = 0;
  int64_t format = 0;
  // A single statement reads all three from one snapshot, which matters when
  // another server is creating the tables at this moment.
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

absl::Status MigrateSchema(Sqlite& database) {
  CANON_ASSIGN_OR_RETURN(int64_t format, ReadFormat(database));
  if (format == kStoreFormat) return absl::OkStatus();
  return database.Transact([&]() -> absl::Status {
    // Another server may have migrated the store before we got the lock.
    CANON_ASSIGN_OR_RETURN(format, ReadFormat(database));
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
