// One connection to a SQLite database, which caches its prepared statements. It
// is not thread-safe.
//
// Calls fail with UNAVAILABLE if another connection holds a lock that they
// need, with DATA_LOSS if the file is damaged, and otherwise with
// FAILED_PRECONDITION.

#ifndef CANON_SERVER_STORE_SQLITE_H_
#define CANON_SERVER_STORE_SQLITE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/sql.h"

struct sqlite3;
struct sqlite3_stmt;

namespace canon {

class Sqlite {
 public:
  enum class Medium : uint8_t { kDisk, kMemory };

  // Both modes copy pages from the WAL into the database file. kTruncate also
  // takes the write lock and empties the WAL, and so fails while it is in use.
  enum class CheckpointMode : uint8_t { kPassive, kTruncate };

  // Creates the file if there is none, but writes nothing to it. The connection
  // does not wait for locks, and runs no checkpoint unless it is asked to.
  static absl::StatusOr<std::unique_ptr<Sqlite>> Open(
      const std::string& path, Medium medium = Medium::kDisk);

  ~Sqlite();

  // Runs one statement, with `values` bound to its question marks.
  absl::Status Run(const std::string& text,
                   const std::vector<sql::Value>& values = {},
                   const sql::OnRow& on_row = nullptr);

  // Returns the first column of the last row, or 0 if there are no rows.
  absl::StatusOr<int64_t> Integer(const std::string& text,
                                  const std::vector<sql::Value>& values = {});

  // Runs `work` in a write transaction, which is rolled back if `work` fails.
  absl::Status Transact(const std::function<absl::Status()>& work);

  // Sets how long a statement waits for another connection's lock.
  void SetBusyTimeout(absl::Duration timeout);

  // Returns whether the file has been deleted or renamed since it was opened.
  bool HasMoved();

  // Calls `hook` after each commit, with the number of pages in the WAL.
  void SetWalHook(std::function<void(int)> hook);

  // Only Checkpointer may call this. Its header explains why.
  absl::Status Checkpoint(CheckpointMode mode);

  // Lets the last connection to close merge the WAL into the database file.
  // That is off at first, because the file may be one that we must not change.
  void AllowCheckpointOnClose(bool allow);

 private:
  Sqlite() = default;

  absl::Status LastError() const;

  sqlite3* connection_ = nullptr;
  std::function<void(int)> wal_hook_;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_H_
