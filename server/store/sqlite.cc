#include "server/store/sqlite.h"

#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "sqlite3.h"
#include "support/status_macros.h"

namespace canon {
namespace {

int Bind(sqlite3_stmt* statement, int index, const sql::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *integer);
  }
  if (const auto* text = std::get_if<absl::string_view>(&value)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  const absl::string_view bytes = std::get<sql::Blob>(value).bytes;
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(),
                             SQLITE_STATIC);
}

class CurrentRow final : public sql::Row {
 public:
  explicit CurrentRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }

  absl::string_view Bytes(int column) const override {
    const void* data = sqlite3_column_blob(statement_, column);
    return {static_cast<const char*>(data),
            static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* const statement_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Sqlite>> Sqlite::Open(const std::string& path,
                                                     Medium medium) {
  auto database = absl::WrapUnique(new Sqlite);
  if (sqlite3_open_v2(
          path.c_str(), &database->connection_,
          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
          medium == Medium::kMemory ? "memdb" : nullptr) != SQLITE_OK) {
    return database->LastError();
  }
  sqlite3_wal_autocheckpoint(database->connection_, 0);
  database->AllowCheckpointOnClose(false);
  return database;
}

Sqlite::~Sqlite() {
  for (const auto& [text, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

void Sqlite::SetBusyTimeout(absl::Duration timeout) {
  sqlite3_busy_timeout(connection_,
                       static_cast<int>(absl::ToInt64Milliseconds(timeout)));
}

bool Sqlite::HasMoved() {
  int moved = 0;
  sqlite3_file_control(connection_, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Sqlite::SetWalHook(std::function<void(int)> hook) {
  wal_hook_ = std::move(hook);
  sqlite3_wal_hook(
      connection_,
      [](void* self, sqlite3*, const char*, int pages) {
        static_cast<Sqlite*>(self)->wal_hook_(pages);
        return SQLITE_OK;
      },
      this);
}

absl::Status Sqlite::Checkpoint(CheckpointMode mode) {
  const int result = sqlite3_wal_checkpoint_v2(connection_, "main",
                                               mode == CheckpointMode::kPassive
                                                   ? SQLITE_CHECKPOINT_PASSIVE
                                                   : SQLITE_CHECKPOINT_TRUNCATE,
                                               nullptr, nullptr);
  return result == SQLITE_OK ? absl::OkStatus() : LastError();
}

void Sqlite::AllowCheckpointOnClose(bool allow) {
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                    allow ? 0 : 1, nullptr);
}

absl::Status Sqlite::Run(const std::string& text,
                         const std::vector<sql::Value>& values,
                         const sql::OnRow& on_row) {
  sqlite3_stmt*& statement = statements_[text];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_, text.c_str(), -1, &statement, nullptr) !=
          SQLITE_OK) {
    return LastError();
  }
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  for (int index = 1; const sql::Value& value : values) {
    if (Bind(statement, index++, value) != SQLITE_OK) return LastError();
  }
  errno = 0;  // SQLite does not always keep the cause of an I/O error.
  int result = SQLITE_ROW;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    if (on_row) on_row(CurrentRow(statement));
  }
  return result == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::StatusOr<int64_t> Sqlite::Integer(const std::string& text,
                                        const std::vector<sql::Value>& values) {
  int64_t integer = 0;
  CANON_RETURN_IF_ERROR(Run(
      text, values, [&](const sql::Row& row) { integer = row.Integer(0); }));
  return integer;
}

absl::Status Sqlite::Transact(const std::function<absl::Status()>& work) {
  CANON_RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = Run("COMMIT");
  // ROLLBACK may fail, because some errors make SQLite roll back by itself.
  if (!status.ok()) Run("ROLLBACK").IgnoreError();
  return status;
}

absl::Status Sqlite::LastError() const {
  const int error = errno;
  const int code = sqlite3_errcode(connection_);
  std::string message = sqlite3_errmsg(connection_);
  if (code == SQLITE_BUSY) return absl::UnavailableError(message);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    return absl::DataLossError(absl::StrCat("it is damaged (", message, ")"));
  }
  if (error != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    absl::StrAppend(&message, " (", std::strerror(error), ")");
  }
  return absl::FailedPreconditionError(message);
}

}  // namespace canon
