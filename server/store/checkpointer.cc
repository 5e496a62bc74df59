#include "server/store/checkpointer.h"

#include <utility>

#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int kDuePages = 1000;

// The log starts over only if a checkpoint ends between two commits. Under a
// steady stream of them it is for the writer to do the last bit.
constexpr int kOverduePages = 4000;

}  // namespace

absl::StatusOr<std::unique_ptr<Checkpointer>> Checkpointer::Start(
    const std::string& path, Sqlite& writer) {
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> own, Sqlite::Open(path));
  // A connection finds the log with its first statement.
  CANON_RETURN_IF_ERROR(own->Run("PRAGMA journal_mode"));
  return std::make_unique<Checkpointer>(std::move(own), writer);
}

Checkpointer::Checkpointer(std::unique_ptr<Sqlite> own, Sqlite& writer)
    : own_(std::move(own)), writer_(writer), thread_([this] { Work(); }) {
  writer.OnCommit([this](int log_pages) { NoteCommit(log_pages); });
}

Checkpointer::~Checkpointer() {
  {
    const absl::MutexLock lock(&mutex_);
    ending_ = true;
    changed_.Signal();
  }
  thread_.join();
}

void Checkpointer::NoteCommit(int log_pages) {
  const int before = std::exchange(last_pages_, log_pages);
  const absl::MutexLock lock(&mutex_);
  if (before >= kOverduePages && log_pages > before) {
    while (due_) changed_.Wait(&mutex_);
    writer_.Checkpoint();
  } else if (log_pages / kDuePages >
             (log_pages > before ? before / kDuePages : 0)) {
    due_ = true;
    changed_.Signal();
  }
}

void Checkpointer::Work() {
  const absl::MutexLock lock(&mutex_);
  while (!ending_) {
    if (!due_) {
      changed_.Wait(&mutex_);
      continue;
    }
    mutex_.Unlock();
    own_->Checkpoint();
    mutex_.Lock();
    due_ = false;
    changed_.SignalAll();
  }
}

}  // namespace canon
