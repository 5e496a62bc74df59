#include "server/store/checkpointer.h"

#include <algorithm>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/time/clock.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int kPagesPerCheckpoint = 1000;

// SQLite starts the WAL over only if a commit finds it fully copied and unread,
// which may never happen under steady load. So at this length, about 16 MB, the
// writer pauses until the WAL has been emptied.
constexpr int kMaxWalPages = 4000;

// The writer pauses at most this long for readers to finish.
constexpr absl::Duration kReaderTimeout = absl::Seconds(2);

}  // namespace

absl::StatusOr<std::unique_ptr<Checkpointer>> Checkpointer::Start(
    const std::string& path, Sqlite& writer) {
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> database, Sqlite::Open(path));
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> reader, Sqlite::Open(path));
  auto checkpointer = absl::WrapUnique(
      new Checkpointer(std::move(database), std::move(reader)));
  writer.SetWalHook(
      std::bind_front(&Checkpointer::OnCommit, checkpointer.get()));
  return checkpointer;
}

Checkpointer::Checkpointer(std::unique_ptr<Sqlite> database,
                           std::unique_ptr<Sqlite> reader)
    : database_(std::move(database)),
      reader_(std::move(reader)),
      thread_([this] { Work(); }) {}

Checkpointer::~Checkpointer() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
    changed_.SignalAll();
  }
  thread_.join();
}

void Checkpointer::WaitForRoom() {
  const absl::MutexLock lock(&mutex_);
  while (truncation_due_) changed_.Wait(&mutex_);
}

void Checkpointer::OnCommit(int wal_pages) {
  const absl::MutexLock lock(&mutex_);
  if (wal_pages <= wal_pages_) wal_pages_ = pinned_pages_ = 0;  // It was reset.
  // A reader that outlasted one pause, such as a backup, would probably outlast
  // the next. So the writer pauses again only once the WAL has doubled.
  truncation_due_ = wal_pages >= std::max(kMaxWalPages, 2 * pinned_pages_);
  checkpoint_due_ |=
      wal_pages / kPagesPerCheckpoint > wal_pages_ / kPagesPerCheckpoint;
  wal_pages_ = wal_pages;
  if (checkpoint_due_ || truncation_due_) changed_.SignalAll();
}

void Checkpointer::Work() {
  const absl::MutexLock lock(&mutex_);
  while (!stopping_) {
    if (!checkpoint_due_ && !truncation_due_) {
      changed_.Wait(&mutex_);
      continue;
    }
    checkpoint_due_ = false;
    const bool should_truncate = truncation_due_;
    mutex_.Unlock();
    // This does the copying without the write lock, which another server may
    // need. If it fails, the pages stay in the WAL for the next checkpoint.
    Checkpoint(Sqlite::CheckpointMode::kPassive).IgnoreError();
    const bool is_truncated = should_truncate && Truncate();
    mutex_.Lock();
    if (!should_truncate) continue;
    if (is_truncated) wal_pages_ = 0;
    pinned_pages_ = wal_pages_;
    truncation_due_ = false;
    changed_.SignalAll();
  }
}

absl::Status Checkpointer::Checkpoint(Sqlite::CheckpointMode mode) {
  // A connection opens the WAL only when it runs a statement.
  CANON_RETURN_IF_ERROR(database_->Run("PRAGMA schema_version"));
  absl::Status status;
  // The read transaction stays open while its row is being handled.
  CANON_RETURN_IF_ERROR(reader_->Run(
      "SELECT count(*) FROM sqlite_schema", {},
      [&](const sql::Row&) { status = database_->Checkpoint(mode); }));
  return status;
}

// This retries by itself instead of setting a busy timeout, because each
// attempt must start a new read transaction to get out of its own way.
bool Checkpointer::Truncate() {
  const absl::Time deadline = absl::Now() + kReaderTimeout;
  while (true) {
    const absl::Status status = Checkpoint(Sqlite::CheckpointMode::kTruncate);
    if (!absl::IsUnavailable(status) || absl::Now() > deadline) {
      return status.ok();
    }
    absl::SleepFor(absl::Milliseconds(1));
  }
}

}  // namespace canon
