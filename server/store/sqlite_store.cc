#include "server/store/sqlite_store.h"

#include <atomic>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "base/proto_time.h"
#include "base/status_macros.h"
#include "server/store/checkpointer.h"
#include "server/store/data_dir.h"
#include "server/store/packed_run.h"
#include "server/store/sqlite.h"
#include "server/store/sqlite_schema.h"

namespace canon {
namespace {

namespace fs = std::filesystem;

// A WHERE clause over `runs`. Its values refer to the filter.
struct Condition {
  explicit Condition(const v1::RunFilter& filter) {
    for (const auto& [key, value] : filter.labels()) {
      Add("EXISTS (SELECT 1 FROM labels WHERE labels.sequence = runs.sequence "
          "AND key = ? AND value = ?)",
          {key, value});
    }
    if (const std::string& file = filter.file(); !file.empty()) {
      Add("substr('/' || input_name, -length(?) - 1) = '/' || ?", {file, file});
    }
    if (filter.has_since()) {
      Add("time_micros >= ?", {absl::ToUnixMicros(FromProto(filter.since()))});
    }
    if (filter.has_until()) {
      Add("time_micros < ?", {absl::ToUnixMicros(FromProto(filter.until()))});
    }
    if (filter.outcome() != v1::OUTCOME_UNSPECIFIED) {
      Add("outcome = ?", {int64_t{filter.outcome()}});
    }
    if (!filter.pattern().empty()) {
      Add("EXISTS (SELECT 1 FROM patterns AS fired WHERE fired.sequence = "
          "runs.sequence AND instr(fired.pattern || '@', ? || '@') = 1)",
          {filter.pattern()});
    }
  }

  void Add(const char* term, std::initializer_list<Sqlite::Value> more) {
    absl::StrAppend(&sql, " AND ", term);
    values.insert(values.end(), more);
  }

  std::string sql = " WHERE TRUE";
  std::vector<Sqlite::Value> values;
};

absl::Status Insert(Sqlite& database, const PackedRun& run) {
  const auto& [info, patterns, blob, cache_key, cache_entry] = run;
  CANON_RETURN_IF_ERROR(
      database.Run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)",
                   {info.run_id(), absl::ToUnixMicros(FromProto(info.time())),
                    info.input_name(), int64_t{info.outcome()},
                    Sqlite::Blob{info.SerializeAsString()}}));
  CANON_ASSIGN_OR_RETURN(const int64_t sequence,
                         database.Integer("SELECT last_insert_rowid()"));
  CANON_RETURN_IF_ERROR(database.Run("INSERT INTO records VALUES (?, ?)",
                                     {sequence, Sqlite::Blob{blob}}));
  for (const auto& [key, value] : info.labels()) {
    CANON_RETURN_IF_ERROR(database.Run("INSERT INTO labels VALUES (?, ?, ?)",
                                       {sequence, key, value}));
  }
  for (const auto& [pattern, steps] : patterns) {
    CANON_RETURN_IF_ERROR(database.Run("INSERT INTO patterns VALUES (?, ?, ?)",
                                       {sequence, pattern, steps}));
  }
  if (cache_key.empty()) return absl::OkStatus();
  // If it was computed, an entry that is there must be damaged.
  return database.Run(
      info.summary().cached()
          ? "INSERT OR IGNORE INTO answers VALUES (?, ?, ?)"
          : "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)",
      {sequence, Sqlite::Blob{cache_key}, Sqlite::Blob{cache_entry}});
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

class SqliteStore final : public Store {
 public:
  SqliteStore(fs::path path, Sqlite::Medium medium, int64_t max_bytes)
      : path_(std::move(path)), medium_(medium), max_bytes_(max_bytes) {}

  std::string Describe() override {
    const absl::Status status = Write([](Sqlite&) { return absl::OkStatus(); });
    if (!status.ok()) return std::string(status.message());
    return medium_ == Sqlite::Medium::kMemory ? "in memory" : path_.string();
  }

  absl::Status Put(const PackedRun& run) override {
    const int64_t bytes = std::ssize(run.blob) + std::ssize(run.cache_entry);
    if (bytes > max_bytes_) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the run takes ", bytes,
          " bytes, and the server's --max-store-bytes is ", max_bytes_));
    }
    return Write([&](Sqlite& database) {
      return database.Transact([&] {
        CANON_RETURN_IF_ERROR(Evict(database, page_size_, max_bytes_ - bytes));
        return Insert(database, run);
      });
    });
  }

  absl::StatusOr<record::Run> Get(const std::string& run_id) override {
    std::optional<std::string> blob;
    std::string info;
    const auto keep = [&](const Sqlite::Row& row) {
      blob.emplace(row.Bytes(0));
      info = std::string(row.Bytes(1));
    };
    const std::string select =
        "SELECT record, info FROM runs JOIN records USING (sequence) ";
    CANON_RETURN_IF_ERROR(
        run_id == kLastRun
            ? Read(select + "ORDER BY sequence DESC LIMIT 1", {}, keep)
            : Read(select + "WHERE run_id = ?", {run_id}, keep));
    if (blob) return Unpack(info, *blob);
    if (run_id == kLastRun) return absl::NotFoundError("no run is stored yet");
    return absl::NotFoundError(absl::StrCat("there is no run '",
                                            run_id.substr(0, 100),
                                            "'; it may have been evicted"));
  }

  std::optional<StoredAnswer> FindAnswer(const std::string& key) override {
    std::optional<StoredAnswer> answer;
    // The reader may be busy with a long query.
    Write([&](Sqlite& database) {
      return database.Run(
          "SELECT entry, record FROM answers JOIN records USING (sequence) "
          "WHERE key = ?",
          {Sqlite::Blob{key}}, [&](const Sqlite::Row& row) {
            answer = {key, std::string(row.Bytes(0)),
                      std::string(row.Bytes(1))};
          });
    }).IgnoreError();
    return answer;
  }

  absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                           int64_t sequence,
                                           int64_t limit) override {
    Condition condition(filter);
    if (sequence != 0) condition.Add("sequence <= ?", {sequence});
    condition.values.emplace_back(limit);
    std::vector<Listed> runs;
    bool parsed = true;
    CANON_RETURN_IF_ERROR(Read(
        "SELECT sequence, info FROM runs" + condition.sql +
            " ORDER BY sequence DESC LIMIT ?",
        condition.values, [&](const Sqlite::Row& row) {
          runs.emplace_back().sequence = row.Integer(0);
          parsed &= runs.back().info.ParseFromString(std::string(row.Bytes(1)));
        }));
    if (!parsed) return absl::DataLossError("a stored run is damaged");
    return runs;
  }

  absl::StatusOr<std::vector<v1::PatternCount>> CountPatterns(
      const v1::RunFilter& filter) override {
    const Condition condition(filter);
    std::vector<v1::PatternCount> counts;
    CANON_RETURN_IF_ERROR(
        Read("SELECT pattern, sum(steps), count(*) FROM runs JOIN patterns "
             "USING (sequence)" +
                 condition.sql + " GROUP BY pattern ORDER BY 2 DESC, 1",
             condition.values, [&](const Sqlite::Row& row) {
               v1::PatternCount& count = counts.emplace_back();
               count.set_pattern(std::string(row.Bytes(0)));
               count.set_steps(row.Integer(1));
               count.set_runs(row.Integer(2));
             }));
    return counts;
  }

 private:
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

  absl::Status Read(const std::string& sql,
                    const std::vector<Sqlite::Value>& values,
                    const std::function<void(const Sqlite::Row&)>& on_row) {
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
    absl::Status status = Named(reader_->Run(sql, values, on_row));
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
  const int64_t max_bytes_;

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
