// Copies a database's log into its file on a thread of its own. SQLite would do
// that in whichever commit fills the log, and that request would wait for the
// disk.
//
// It must end before the writer that it serves.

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

  Checkpointer(std::unique_ptr<Sqlite> own, Sqlite& writer);
  ~Checkpointer();

 private:
  void NoteCommit(int log_pages);
  void Work();

  const std::unique_ptr<Sqlite> own_;
  Sqlite& writer_;
  int last_pages_ = 0;  // For the writer alone.
  absl::Mutex mutex_;
  absl::CondVar changed_;
  bool due_ ABSL_GUARDED_BY(mutex_) = false;
  bool ending_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_CHECKPOINTER_H_
