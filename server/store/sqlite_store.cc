#include "server/store/sqlite_store.h"

#include <atomic>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "proto/messages/proto_time.h"
#include "server/store/checkpointer.h"
#include "server/store/data_dir.h"
#include "server/store/sql_store.h"
#include "server/store/sqlite.h"
#include "server/store/sqlite_schema.h"
#include "support/status_macros.h"

namespace canon {
namespace {

namespace fs = std::filesystem;

absl::Status Insert(Sqlite& database, const NewRun& run) {
  const v1::RunInfo& info = run.packed.info();
  CANON_RETURN_IF_ERROR(
      database.Run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)",
                   {info.run_id(), absl::ToUnixMicros(FromProto(info.time())),
                    info.input_name(), int64_t{info.outcome()},
                    sql::Blob{info.SerializeAsString()}}));
  CANON_ASSIGN_OR_RETURN(const int64_t sequence,
                         database.Integer("SELECT last_insert_rowid()"));
  CANON_RETURN_IF_ERROR(database.Run("INSERT INTO records VALUES (?, ?)",
                                     {sequence, sql::Blob{run.packed.blob()}}));
  for (const auto& [key, value] : info.labels()) {
    CANON_RETURN_IF_ERROR(database.Run("INSERT INTO labels VALUES (?, ?, ?)",
                                       {sequence, key, value}));
  }
  for (const auto& [pattern, steps] : run.packed.patterns()) {
    CANON_RETURN_IF_ERROR(database.Run("INSERT INTO patterns VALUES (?, ?, ?)",
                                       {sequence, pattern, steps}));
  }
  if (run.cache_key.empty()) return absl::OkStatus();
  return database.Run(
      run.ReplacesAnswer() ? "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)"
                           : "INSERT OR IGNORE INTO answers VALUES (?, ?, ?)",
      {sequence, sql::Blob{run.cache_key}, sql::Blob{run.cache_entry}});
}

// Evicts the oldest runs until the others take at most `bytes`. It comes before
// an insertion, which then reuses their pages and does not grow the file.
absl::Status Evict(Sqlite& database, int64_t page_size, int64_t bytes) {
  while (true) {
    CANON_ASSIGN_OR_RETURN(const int64_t pages,
                           database.Integer("PRAGMA page_count"));
    if (pages * page_size <= bytes) return absl::OkStatus();
    CANON_ASSIGN_OR_RETURN(const int64_t free_pages,
                           database.Integer("PRAGMA freelist_count"));
    if ((pages - free_pages) * page_size <= bytes) return absl::OkStatus();
    CANON_ASSIGN_OR_RETURN(const int64_t oldest,
                           database.Integer("SELECT min(sequence) FROM runs"));
    if (oldest == 0) return absl::OkStatus();
    for (const char* table :
         {"runs", "records", "labels", "patterns", "answers"}) {
      CANON_RETURN_IF_ERROR(database.Run(
          absl::StrCat("DELETE FROM ", table, " WHERE sequence = ?"),
          {oldest}));
    }
  }
}

class SqliteStore final : public SqlStore {
 public:
  SqliteStore(fs::path path, Sqlite::Medium medium, int64_t max_bytes)
      : SqlStore(max_bytes), path_(std::move(path)), medium_(medium) {}

  std::string Describe() override {
    const absl::Status status = Write([](Sqlite&) { return absl::OkStatus(); });
    if (!status.ok()) return std::string(status.message());
    return medium_ == Sqlite::Medium::kMemory ? "in memory" : path_.string();
  }

 private:
  absl::Status Add(const NewRun& run, int64_t bytes) override {
    return Write([&](Sqlite& database) {
      return database.Transact([&] {
        CANON_RETURN_IF_ERROR(Evict(database, page_size_, max_bytes() - bytes));
        return Insert(database, run);
      });
    });
  }

  absl::Status Select(Urgency urgency, const sql::Statement& statement,
                      const sql::OnRow& on_row) override {
    if (urgency == Urgency::kReport) return Read(statement, on_row);
    return Write([&](Sqlite& database) {
      return database.Run(statement.text, statement.values, on_row);
    });
  }

  absl::Status Named(const absl::Status& status) const {
    if (status.ok()) return status;
    return {status.code(), absl::StrCat("cannot use the store ", path_.string(),
                                        ": ", status.message())};
  }

  absl::Status OpenWriter() ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    if (error) return absl::FailedPreconditionError(error.message());
    CANON_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> database,
                           Sqlite::Open(path_, medium_));
    CANON_RETURN_IF_ERROR(PrepareSchema(*database));
    CANON_ASSIGN_OR_RETURN(page_size_, database->Integer("PRAGMA page_size"));
    database->AllowCheckpointOnClose(true);
    if (medium_ == Sqlite::Medium::kDisk) {
      CANON_ASSIGN_OR_RETURN(checkpointer_,
                             Checkpointer::Start(path_, *database));
    }
    writer_ = std::move(database);
    return absl::OkStatus();
  }

  // People delete the file to make room, and runs written to it would be lost.
  void CloseIfMoved() ABSL_LOCKS_EXCLUDED(reader_mutex_, writer_mutex_) {
    if (const absl::MutexLock writing(&writer_mutex_);
        writer_ == nullptr || !writer_->HasMoved()) {
      return;
    }
    const absl::MutexLock reading(&reader_mutex_);
    const absl::MutexLock writing(&writer_mutex_);
    reader_.reset();
    checkpointer_.reset();
    writer_.reset();
    damage_ = absl::OkStatus();
  }

  absl::Status Write(const std::function<absl::Status(Sqlite&)>& work) {
    CloseIfMoved();
    const absl::MutexLock lock(&writer_mutex_);
    if (writer_ == nullptr) CANON_RETURN_IF_ERROR(Named(OpenWriter()));
    CANON_RETURN_IF_ERROR(damage_);
    return NoteDamage(Named(work(*writer_)));
  }

  absl::Status Read(const sql::Statement& statement, const sql::OnRow& on_row) {
    CloseIfMoved();
    const absl::MutexLock reading(&reader_mutex_);
    if (reader_ == nullptr) {
      const absl::MutexLock writing(&writer_mutex_);
      if (writer_ == nullptr) CANON_RETURN_IF_ERROR(Named(OpenWriter()));
      absl::StatusOr<std::unique_ptr<Sqlite>> opened =
          Sqlite::Open(path_, medium_);
      CANON_RETURN_IF_ERROR(Named(opened.status()));
      reader_ = *std::move(opened);
    }
    absl::Status status =
        Named(reader_->Run(statement.text, statement.values, on_row));
    if (status.ok()) return status;
    const absl::MutexLock writing(&writer_mutex_);
    return NoteDamage(status);
  }

  // Writing to a damaged file could destroy what can still be read from it.
  absl::Status NoteDamage(absl::Status status)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_) {
    if (absl::IsDataLoss(status)) {
      damage_ = status;
      writer_->AllowCheckpointOnClose(false);
    }
    return status;
  }

  const fs::path path_;
  const Sqlite::Medium medium_;

  absl::Mutex writer_mutex_;
  std::unique_ptr<Sqlite> writer_ ABSL_GUARDED_BY(writer_mutex_);
  std::unique_ptr<Checkpointer> checkpointer_ ABSL_GUARDED_BY(writer_mutex_);
  int64_t page_size_ = 0;  // Of the writer.
  absl::Status damage_ ABSL_GUARDED_BY(writer_mutex_);

  // A connection of its own, so that a long query holds up no run. It closes
  // first, which leaves the last word on the log to the writer.
  absl::Mutex reader_mutex_ ABSL_ACQUIRED_BEFORE(writer_mutex_);
  std::unique_ptr<Sqlite> reader_ ABSL_GUARDED_BY(reader_mutex_);
};

}  // namespace

std::unique_ptr<Store> OpenSqliteStore(const fs::path& data_dir,
                                       int64_t max_bytes) {
  return std::make_unique<SqliteStore>(data_dir / kStoreFileName,
                                       Sqlite::Medium::kDisk, max_bytes);
}

std::unique_ptr<Store> OpenMemoryStore(int64_t max_bytes) {
  // Connections share a database whose name starts with a slash.
  static std::atomic<int> count = 0;
  return std::make_unique<SqliteStore>(absl::StrCat("/memory-", count++),
                                       Sqlite::Medium::kMemory, max_bytes);
}

}  // namespace canon
