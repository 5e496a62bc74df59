#include "server/store/sqlite_store.h"

#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "absl/functional/function_ref.h"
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

// Another server may share the file, for example while it drains.
constexpr absl::Duration kBusyTimeout = absl::Seconds(2);

// These are values of statfs's f_type. <linux/magic.h> lacks several of them.
constexpr auto kNetworkFileSystems = std::to_array<uint32_t>({
    0x00006969,  // NFS
    0xFF534D42,  // CIFS
    0xFE534D42,  // SMB 2 and 3
    0x5346414F,  // OpenAFS
    0x6B414653,  // The kernel's AFS
    0x00C36400,  // Ceph
    0x01021997,  // 9P
    0x0BD00BD0,  // Lustre
    0x47504653,  // GPFS
    0x19830326,  // BeeGFS
    0x01161970,  // GFS2
    0x7461636F,  // OCFS2
    0x65735546,  // FUSE, which may be sshfs, GlusterFS or virtiofs
});

bool IsOnNetworkFileSystem(const fs::path& path) {
  struct statfs info = {};
  return statfs(path.c_str(), &info) == 0 &&
         std::ranges::count(kNetworkFileSystems,
                            static_cast<uint32_t>(info.f_type)) > 0;
}

// In WAL mode a commit survives the process without waiting for the disk. But
// the WAL's index lives in shared memory, so servers on two machines that mount
// one home folder would corrupt the store. They use a rollback journal instead.
absl::Status ConfigureWriter(Sqlite& database, bool use_wal) {
  CANON_RETURN_IF_ERROR(database.Run(use_wal ? "PRAGMA journal_mode = WAL"
                                             : "PRAGMA journal_mode = DELETE"));
  CANON_RETURN_IF_ERROR(database.Run(use_wal ? "PRAGMA synchronous = NORMAL"
                                             : "PRAGMA synchronous = FULL"));
  CANON_RETURN_IF_ERROR(database.Run("PRAGMA journal_size_limit = 8388608"));
  // Debian's default would overwrite every evicted run with zeros.
  return database.Run("PRAGMA secure_delete = FAST");
}

absl::Status InsertRows(Sqlite& database, const NewRun& run) {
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
  // A server of an older format may have evicted a run with this sequence, and
  // left its usage behind.
  CANON_RETURN_IF_ERROR(
      database.Run("INSERT OR REPLACE INTO usages VALUES (?, ?)",
                   {sequence, sql::Blob{run.packed.usage()}}));
  if (run.cache_key.empty()) return absl::OkStatus();
  return database.Run(
      run.ReplacesAnswer() ? "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)"
                           : "INSERT OR IGNORE INTO answers VALUES (?, ?, ?)",
      {sequence, sql::Blob{run.cache_key}, sql::Blob{run.cache_entry}});
}

// Evicts the oldest runs until the others take at most `bytes`. This runs
// before an insertion, so that the insertion reuses their pages instead of
// growing the file. It fails where it would have to evict the run with the
// sequence `kept`.
absl::Status Evict(Sqlite& database, int64_t page_size, int64_t bytes,
                   int64_t kept = 0) {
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
    if (oldest == kept) return absl::ResourceExhaustedError("it is full");
    for (const char* table : {"runs", "records", "labels", "patterns",
                              "answers", "usages", "pages"}) {
      CANON_RETURN_IF_ERROR(database.Run(
          absl::StrCat("DELETE FROM ", table, " WHERE sequence <= ?"),
          {oldest}));
    }
  }
}

class SqliteStore final : public SqlStore {
 public:
  SqliteStore(fs::path path, Sqlite::Medium medium, int64_t max_bytes)
      : SqlStore(max_bytes), path_(std::move(path)), medium_(medium) {}

  ~SqliteStore() override { Close(); }

  std::string Describe() override {
    const absl::Status status =
        Use(ForLookups(), [&](Sqlite&) { return Damage(); });
    if (!status.ok()) return std::string(status.message());
    return medium_ == Sqlite::Medium::kMemory ? "in memory" : path_.string();
  }

 private:
  struct Connection {
    absl::Mutex mutex;
    // The three connections are opened and closed together, so either all of
    // them are null or none is.
    std::unique_ptr<Sqlite> database ABSL_GUARDED_BY(mutex);
    // This says whether the last use failed on a lock. Callers take turns at
    // `mutex`, so their waits for one lock would add up. They therefore do not
    // wait again until a use has got through.
    bool was_locked ABSL_GUARDED_BY(mutex) = false;

    absl::Duration BusyTimeout() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
      return was_locked ? absl::ZeroDuration() : kBusyTimeout;
    }

    absl::Status NoteResult(const absl::Status& status)
        ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
      const bool is_locked = absl::IsUnavailable(status);
      return std::exchange(was_locked, is_locked) && is_locked
                 ? absl::UnavailableError("database is still locked")
                 : status;
    }
  };

  absl::Status Insert(const NewRun& run, int64_t bytes) override {
    return Write([&](Sqlite& database) {
      CANON_RETURN_IF_ERROR(Evict(database, page_size_, max_bytes() - bytes));
      return InsertRows(database, run);
    });
  }

  absl::Status InsertPages(const std::string& run_id,
                           const std::vector<std::string>& pages,
                           int64_t bytes) override {
    return Write([&](Sqlite& database) -> absl::Status {
      CANON_ASSIGN_OR_RETURN(
          const int64_t sequence,
          database.Integer("SELECT sequence FROM runs WHERE run_id = ?",
                           {run_id}));
      if (sequence == 0) return absl::NotFoundError("the run is gone");
      CANON_RETURN_IF_ERROR(
          Evict(database, page_size_, max_bytes() - bytes, sequence));
      for (int64_t number = 0; const std::string& page : pages) {
        CANON_RETURN_IF_ERROR(
            database.Run("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)",
                         {sequence, number++, sql::Blob{page}}));
      }
      return absl::OkStatus();
    });
  }

  // Runs `work` in a transaction.
  absl::Status Write(absl::FunctionRef<absl::Status(Sqlite&)> work) {
    return Use(writer_, [&](Sqlite& database) {
      CANON_RETURN_IF_ERROR(Damage());
      if (checkpointer_ != nullptr) checkpointer_->WaitForRoom();
      return database.Transact([&] { return work(database); });
    });
  }

  absl::Status Select(Workload workload, const sql::Statement& statement,
                      const sql::OnRow& on_row) override {
    return Use(workload == Workload::kQuery ? queries_ : ForLookups(),
               [&](Sqlite& database) {
                 return database.Run(statement.text, statement.values, on_row);
               });
  }

  // A database in memory has no WAL, so its readers exclude its writer anyway,
  // and a mutex hands over sooner than SQLite's polling for a lock.
  Connection& ForLookups() {
    return medium_ == Sqlite::Medium::kMemory ? writer_ : lookups_;
  }

  // Runs `work` on `connection`, and turns a failure into the form that store.h
  // promises.
  absl::Status Use(Connection& connection,
                   absl::FunctionRef<absl::Status(Sqlite&)> work) {
    const absl::Status status = OpenAndRun(connection, work);
    if (status.ok()) return absl::OkStatus();
    return {absl::IsDataLoss(status) ? absl::StatusCode::kDataLoss
                                     : absl::StatusCode::kFailedPrecondition,
            absl::StrCat("cannot use the store ", path_.string(), ": ",
                         status.message())};
  }

  absl::Status OpenAndRun(Connection& connection,
                          absl::FunctionRef<absl::Status(Sqlite&)> work) {
    for (bool is_fresh = false;; is_fresh = true) {
      // People delete the file to make room. Runs that were written to the
      // deleted file would be lost, so we start a new one.
      if (const absl::MutexLock lock(&connection.mutex);
          connection.database != nullptr &&
          (is_fresh || !connection.database->HasMoved())) {
        connection.database->SetBusyTimeout(connection.BusyTimeout());
        absl::Status status = connection.NoteResult(work(*connection.database));
        if (absl::IsDataLoss(status)) SetDamage(status);
        return status;
      }
      CANON_RETURN_IF_ERROR(Reopen());
    }
  }

  absl::Status Reopen() {
    const absl::MutexLock queries(&queries_.mutex);
    const absl::MutexLock writer(&writer_.mutex);
    const absl::MutexLock lookups(&lookups_.mutex);
    if (writer_.database != nullptr && !writer_.database->HasMoved()) {
      return absl::OkStatus();  // Another thread has reopened it already.
    }
    Close();
    return writer_.NoteResult(Open());
  }

  absl::Status Open()
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(queries_.mutex, writer_.mutex,
                                    lookups_.mutex) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    if (error) return absl::FailedPreconditionError(error.message());
    CANON_ASSIGN_OR_RETURN(auto writer, Sqlite::Open(path_, medium_));
    CANON_ASSIGN_OR_RETURN(auto lookups, Sqlite::Open(path_, medium_));
    CANON_ASSIGN_OR_RETURN(auto queries, Sqlite::Open(path_, medium_));
    writer->SetBusyTimeout(writer_.BusyTimeout());
    // Setting the journal mode writes to the file, so first check it is ours.
    CANON_RETURN_IF_ERROR(ReadFormat(*writer).status());
    const bool use_wal =
        medium_ == Sqlite::Medium::kDisk && !IsOnNetworkFileSystem(path_);
    CANON_RETURN_IF_ERROR(ConfigureWriter(*writer, use_wal));
    CANON_RETURN_IF_ERROR(MigrateSchema(*writer));
    CANON_ASSIGN_OR_RETURN(page_size_, writer->Integer("PRAGMA page_size"));
    if (use_wal) {
      CANON_ASSIGN_OR_RETURN(checkpointer_,
                             Checkpointer::Start(path_, *writer));
    }
    writer_.database = std::move(writer);
    lookups_.database = std::move(lookups);
    queries_.database = std::move(queries);
    return absl::OkStatus();
  }

  // The writer closes last, because only the last connection merges the WAL
  // into the file.
  void Close() ABSL_EXCLUSIVE_LOCKS_REQUIRED(queries_.mutex, writer_.mutex,
                                             lookups_.mutex) {
    if (writer_.database == nullptr) return;
    queries_.database.reset();
    lookups_.database.reset();
    checkpointer_.reset();
    writer_.database->AllowCheckpointOnClose(Damage().ok());
    writer_.database.reset();
    SetDamage(absl::OkStatus());
  }

  absl::Status Damage() {
    const absl::MutexLock lock(&damage_mutex_);
    return damage_;
  }

  void SetDamage(const absl::Status& damage) {
    const absl::MutexLock lock(&damage_mutex_);
    damage_ = damage;
  }

  const fs::path path_;
  const Sqlite::Medium medium_;

  // With a connection each, a cache look-up waits neither for the write lock
  // nor for a long query. The mutexes are taken in this order.
  Connection queries_;
  Connection writer_;
  Connection lookups_;

  // The writer's mutex guards these two.
  std::unique_ptr<Checkpointer> checkpointer_;
  int64_t page_size_ = 0;

  // Once a connection has found damage we stop writing, because a write could
  // destroy what can still be read.
  absl::Mutex damage_mutex_;
  absl::Status damage_ ABSL_GUARDED_BY(damage_mutex_);
};

}  // namespace

std::unique_ptr<Store> OpenSqliteStore(const fs::path& data_dir,
                                       int64_t max_bytes) {
  return std::make_unique<SqliteStore>(data_dir / kStoreFileName,
                                       Sqlite::Medium::kDisk, max_bytes);
}

std::unique_ptr<Store> OpenMemoryStore(int64_t max_bytes) {
  // SQLite lets connections share a database in memory only if its name starts
  // with a slash.
  static std::atomic<int> count = 0;
  return std::make_unique<SqliteStore>(absl::StrCat("/memory-", count++),
                                       Sqlite::Medium::kMemory, max_bytes);
}

}  // namespace canon
