// One connection to a SQLite database. Not thread-safe.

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
#include "server/store/sql.h"

struct sqlite3;
struct sqlite3_stmt;

namespace canon {

class Sqlite {
 public:
  enum class Medium : uint8_t { kDisk, kMemory };

  // Creates the file if there is none, but writes nothing to it.
  static absl::StatusOr<std::unique_ptr<Sqlite>> Open(
      const std::string& path, Medium medium = Medium::kDisk);

  ~Sqlite();

  // Runs one statement, with `values` for its question marks. Fails with
  // DATA_LOSS for a damaged file, and else with FAILED_PRECONDITION.
  absl::Status Run(const std::string& text,
                   const std::vector<sql::Value>& values = {},
                   const sql::OnRow& on_row = nullptr);

  // The first column of the last row; 0 if there is none.
  absl::StatusOr<int64_t> Integer(const std::string& text,
                                  const std::vector<sql::Value>& values = {});

  // Commits what `work` did if it succeeds, and else rolls it back.
  absl::Status Transact(const std::function<absl::Status()>& work);

  // Whether the file has been deleted or renamed since it was opened.
  bool HasMoved();

  // Has `hook` hear the log's length in pages after each commit, in place of
  // SQLite's own checkpoints.
  void OnCommit(std::function<void(int)> hook);

  // Copies what it can of the log into the database file, and waits for the
  // disk.
  void Checkpoint();

  // Whether closing may move the log into the database file. At first it may
  // not.
  void AllowCheckpointOnClose(bool allow);

 private:
  Sqlite() = default;

  absl::Status LastError() const;

  sqlite3* connection_ = nullptr;
  std::function<void(int)> on_commit_;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_H_
