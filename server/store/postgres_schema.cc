#include "server/store/postgres_schema.h"

#include <cstdint>

#include "server/store/format.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// The blobs are compressed already, so EXTERNAL stops PostgreSQL from trying.
constexpr const char* kDefinitions[] = {
    "CREATE TABLE store_format (format bigint NOT NULL)",
    R"(CREATE TABLE runs (
         sequence bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
         run_id bytea NOT NULL UNIQUE,
         time_micros bigint NOT NULL,
         input_name bytea NOT NULL,
         outcome bigint NOT NULL,
         info bytea NOT NULL,
         bytes bigint NOT NULL))",
    R"(CREATE TABLE records (
         sequence bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
         record bytea NOT NULL))",
    "ALTER TABLE records ALTER record SET STORAGE EXTERNAL",
    R"(CREATE TABLE labels (
         sequence bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
         key bytea NOT NULL,
         value bytea NOT NULL))",
    "CREATE INDEX ON labels (sequence)",
    R"(CREATE TABLE patterns (
         sequence bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
         pattern bytea NOT NULL,
         steps bigint NOT NULL))",
    "CREATE INDEX ON patterns (sequence)",
    R"(CREATE TABLE answers (
         sequence bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
         key bytea NOT NULL UNIQUE,
         entry bytea NOT NULL))",
    "ALTER TABLE answers ALTER entry SET STORAGE EXTERNAL",
};

// Formats 3 and 4 have only the tables above.
constexpr const char* kDefinitionsSinceFormat5[] = {
    R"(CREATE TABLE usages (
         sequence bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
         usage bytea NOT NULL))",
    "ALTER TABLE usages ALTER usage SET STORAGE EXTERNAL",
    R"(CREATE TABLE pages (
         sequence bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
         number bigint NOT NULL,
         page bytea NOT NULL,
         PRIMARY KEY (sequence, number)))",
    "ALTER TABLE pages ALTER page SET STORAGE EXTERNAL",
};

struct SchemaState {
  bool has_schema = false;
  bool is_empty = true;
  bool is_store = false;
};

absl::StatusOr<SchemaState> InspectSchema(Postgres& database) {
  SchemaState state;
  CANON_RETURN_IF_ERROR(database.Run(
      {"SELECT count(*), count(relname), "
       "count(*) FILTER (WHERE relname = 'store_format') FROM pg_namespace "
       "LEFT JOIN pg_class ON relnamespace = pg_namespace.oid "
       "WHERE nspname = 'canon'"},
      [&](const sql::Row& row) {
        state = {.has_schema = row.Integer(0) > 0,
                 .is_empty = row.Integer(1) == 0,
                 .is_store = row.Integer(2) > 0};
      }));
  return state;
}

absl::StatusOr<int64_t> ReadStoreFormat(Postgres& database) {
  int64_t format = 0;
  CANON_RETURN_IF_ERROR(
      database.Run({"SELECT format FROM canon.store_format"},
                   [&](const sql::Row& row) { format = row.Integer(0); }));
  return format;
}

// Creates the tables that are missing. This needs no ROLLBACK, because the
// caller closes a connection that failed.
absl::Status CreateTables(Postgres& database) {
  CANON_RETURN_IF_ERROR(database.Run({"BEGIN ISOLATION LEVEL READ COMMITTED"}));
  // Replicas that start together take turns, for as long as the statement
  // timeout allows. The lock's key spells "CANN".
  CANON_RETURN_IF_ERROR(database.Run({"SET LOCAL lock_timeout = 0"}));
  CANON_RETURN_IF_ERROR(database.Run(
      {"SELECT pg_advisory_xact_lock(1128353358)"}, nullptr,
      {.statement = absl::Seconds(5), .silence = absl::Seconds(7)}));
  CANON_ASSIGN_OR_RETURN(const SchemaState state, InspectSchema(database));
  if (!state.has_schema) {
    CANON_RETURN_IF_ERROR(database.Run({"CREATE SCHEMA canon"}));
  }
  if (state.is_empty) {
    for (const char* definition : kDefinitions) {
      CANON_RETURN_IF_ERROR(database.Run({definition}));
    }
    CANON_RETURN_IF_ERROR(
        database.Run({"INSERT INTO store_format VALUES (0)"}));
  }
  CANON_ASSIGN_OR_RETURN(const int64_t format, ReadStoreFormat(database));
  if (format < kStoreFormat) {
    for (const char* definition : kDefinitionsSinceFormat5) {
      CANON_RETURN_IF_ERROR(database.Run({definition}));
    }
    CANON_RETURN_IF_ERROR(database.Run(
        {"UPDATE store_format SET format = ?", {int64_t{kStoreFormat}}}));
  }
  return database.Run({"COMMIT"});
}

}  // namespace

absl::Status PrepareSchema(Postgres& database) {
  // JIT is off because compiling any of our queries takes longer than running
  // it.
  CANON_RETURN_IF_ERROR(
      database.Run({"SELECT set_config('search_path', 'canon', false), "
                    "set_config('jit', 'off', false)"}));
  CANON_ASSIGN_OR_RETURN(const SchemaState state, InspectSchema(database));
  if (state.is_empty) {
    CANON_RETURN_IF_ERROR(CreateTables(database));
  } else if (!state.is_store) {
    return absl::FailedPreconditionError(
        "its schema 'canon' is another program's");
  }
  CANON_ASSIGN_OR_RETURN(const int64_t format, ReadStoreFormat(database));
  return format < kStoreFormat ? CreateTables(database)
                               : CheckStoreFormat(format);
}

absl::Status CheckTablesAreUnlocked(Postgres& database) {
  // An insertion takes these same locks. LOCK is only allowed in a block.
  return database.Run(
      {"DO 'BEGIN LOCK runs, records, labels, patterns, answers, usages "
       "IN ROW EXCLUSIVE MODE; END'"});
}

}  // namespace canon
