#include "server/store/postgres_schema.h"

#include <cstdint>

#include "server/store/format.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(5);

// The blobs are compressed already, which is what EXTERNAL says.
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

struct Survey {
  bool has_schema = false;
  bool is_empty = true;
  bool is_store = false;
};

absl::StatusOr<Survey> SurveySchema(Postgres& database) {
  Survey survey;
  CANON_RETURN_IF_ERROR(database.Run(
      {"SELECT count(*), count(relname), "
       "count(*) FILTER (WHERE relname = 'store_format') FROM pg_namespace "
       "LEFT JOIN pg_class ON relnamespace = pg_namespace.oid "
       "WHERE nspname = 'canon'"},
      kPatience, [&](const sql::Row& row) {
        survey = {.has_schema = row.Integer(0) > 0,
                  .is_empty = row.Integer(1) == 0,
                  .is_store = row.Integer(2) > 0};
      }));
  return survey;
}

// A failure closes the connection, which rolls the transaction back.
absl::Status CreateTables(Postgres& database) {
  // Replicas start together. The key spells "CANN".
  CANON_RETURN_IF_ERROR(
      database.Run({"BEGIN ISOLATION LEVEL READ COMMITTED"}, kPatience));
  CANON_RETURN_IF_ERROR(
      database.Run({"SELECT pg_advisory_xact_lock(1128353358)"}, kPatience));
  CANON_ASSIGN_OR_RETURN(const Survey survey, SurveySchema(database));
  if (!survey.has_schema) {
    CANON_RETURN_IF_ERROR(database.Run({"CREATE SCHEMA canon"}, kPatience));
  }
  if (survey.is_empty) {
    for (const char* definition : kDefinitions) {
      CANON_RETURN_IF_ERROR(database.Run({definition}, kPatience));
    }
    CANON_RETURN_IF_ERROR(database.Run(
        {"INSERT INTO store_format VALUES (?)", {int64_t{kStoreFormat}}},
        kPatience));
  }
  return database.Run({"COMMIT"}, kPatience);
}

}  // namespace

absl::Status PrepareSchema(Postgres& database) {
  // Compiling a query to machine code takes longer than running any of ours.
  CANON_RETURN_IF_ERROR(
      database.Run({"SELECT set_config('search_path', 'canon', false), "
                    "set_config('jit', 'off', false)"},
                   kPatience));
  CANON_ASSIGN_OR_RETURN(const Survey survey, SurveySchema(database));
  if (survey.is_empty) {
    CANON_RETURN_IF_ERROR(CreateTables(database));
  } else if (!survey.is_store) {
    return absl::FailedPreconditionError(
        "its schema 'canon' is another program's");
  }
  int64_t format = 0;
  CANON_RETURN_IF_ERROR(
      database.Run({"SELECT format FROM canon.store_format"}, kPatience,
                   [&](const sql::Row& row) { format = row.Integer(0); }));
  return CheckStoreFormat(format);
}

}  // namespace canon
