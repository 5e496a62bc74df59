// Checkpoints a SQLite database on a background thread, and bounds its WAL.
// SQLite's own checkpoints run inside a commit, where a request would wait for
// the disk. They also let the WAL grow without limit while readers overlap.
//
// SQLite before 3.51.3, which includes Debian 12's, has the "WAL-reset bug"
// (https://sqlite.org/wal.html#walresetbug). If one connection resets the WAL
// just as another starts a checkpoint, the checkpoint marks pages of the new
// WAL as copied although they are not, and the database is later corrupted. We
// rule that out by holding a read transaction open around every checkpoint. A
// reader that uses the WAL keeps any process from resetting it. A reader that
// finds the WAL fully copied instead keeps checkpoints from copying or marking
// anything.
//
// Only the thread that holds the writer may call it, and the writer must not
// commit once it is destroyed.

#ifndef CANON_SERVER_STORE_CHECKPOINTER_H_
#define CANON_SERVER_STORE_CHECKPOINTER_H_

#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/store/sqlite.h"

namespace canon {

class Checkpointer {
 public:
  static absl::StatusOr<std::unique_ptr<Checkpointer>> Start(
      const std::string& path, Sqlite& writer);

  ~Checkpointer();

  // Blocks while a WAL that has reached its limit is being emptied. Call it
  // before each write transaction.
  void WaitForRoom();

 private:
  Checkpointer(std::unique_ptr<Sqlite> database,
               std::unique_ptr<Sqlite> reader);

  void OnCommit(int wal_pages);
  void Work();
  absl::Status Checkpoint(Sqlite::CheckpointMode mode);
  bool Truncate();

  // The background thread checkpoints on the first while the second reads.
  const std::unique_ptr<Sqlite> database_;
  const std::unique_ptr<Sqlite> reader_;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  int wal_pages_ ABSL_GUARDED_BY(mutex_) = 0;  // As of the last commit.
  // The WAL's length when a reader last kept it from being emptied, or 0.
  int pinned_pages_ ABSL_GUARDED_BY(mutex_) = 0;
  bool checkpoint_due_ ABSL_GUARDED_BY(mutex_) = false;
  bool truncation_due_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_CHECKPOINTER_H_
