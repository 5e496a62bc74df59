#include "server/store/postgres_pool.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "server/store/postgres_schema.h"
#include "support/status_macros.h"

namespace canon {
namespace {

struct Allowance {
  int connections;
  // For a turn, and again for a sign of life from the database.
  absl::Duration patience;
};

constexpr std::array<Allowance, 2> kAllowances = {{
    {.connections = 6, .patience = absl::Seconds(3)},
    {.connections = 2, .patience = absl::Seconds(30)},
}};

constexpr int64_t kSlowestBytesPerSecond = 5'000'000;
constexpr absl::Duration kReconnectInterval = absl::Milliseconds(500);
// How long it makes do with the connections it has, once refused another.
constexpr absl::Duration kRefusalInterval = absl::Seconds(5);

absl::Duration TimeToWrite(const sql::Statement& statement) {
  int64_t bytes = 0;
  for (const sql::Value& value : statement.values) {
    if (const auto* blob = std::get_if<sql::Blob>(&value))
      bytes += std::ssize(blob->bytes);
  }
  return absl::Seconds(bytes / kSlowestBytesPerSecond);
}

}  // namespace

PostgresPool::PostgresPool(std::string url,
                           std::function<void(const absl::Status&)> on_change)
    : url_(std::move(url)),
      on_change_(std::move(on_change)),
      reconnector_([this] { Reconnect(); }) {}

PostgresPool::~PostgresPool() {
  {
    const absl::MutexLock lock(&mutex_);
    ending_ = true;
    lost_.Signal();
  }
  reconnector_.join();
}

absl::Status PostgresPool::Run(Urgency urgency, const sql::Statement& statement,
                               const sql::OnRow& on_row) {
  const auto lane = static_cast<size_t>(urgency);
  const absl::Time deadline = absl::Now() + kAllowances[lane].patience;
  const absl::MutexLock lock(&mutex_);
  CANON_RETURN_IF_ERROR(AwaitTurn(urgency, deadline));
  const absl::Cleanup end_turn = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    --busy_[lane];
    changed_.SignalAll();
  };
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<Postgres> database, Take(deadline));
  ++in_use_;
  mutex_.Unlock();
  absl::Status status = database->Run(
      statement, kAllowances[lane].patience + TimeToWrite(statement), on_row);
  mutex_.Lock();
  --in_use_;
  if (status.ok()) {
    idle_.push_back(std::move(database));
  } else if (absl::IsUnavailable(status) || (absl::IsDeadlineExceeded(status) &&
                                             urgency == Urgency::kPrompt)) {
    NoteOutage(status);
  }
  return status;
}

absl::StatusOr<std::unique_ptr<Postgres>> PostgresPool::Connect() const {
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<Postgres> database,
                         Postgres::Open(url_));
  CANON_RETURN_IF_ERROR(PrepareSchema(*database));
  // The database is to give up on a statement that nobody waits for any more.
  CANON_RETURN_IF_ERROR(database->Run({"SET statement_timeout = '5min'"},
                                      kAllowances[0].patience));
  return database;
}

absl::Status PostgresPool::AwaitTurn(Urgency urgency, absl::Time deadline) {
  const auto lane = static_cast<size_t>(urgency);
  while (outage_.ok() && busy_[lane] == kAllowances[lane].connections) {
    if (absl::Now() >= deadline)
      return absl::DeadlineExceededError("all connections to it are busy");
    changed_.WaitWithTimeout(&mutex_, deadline - absl::Now());
  }
  if (outage_.ok()) ++busy_[lane];
  return outage_;
}

absl::StatusOr<std::unique_ptr<Postgres>> PostgresPool::Take(
    absl::Time deadline) {
  while (outage_.ok()) {
    if (!idle_.empty()) {
      std::unique_ptr<Postgres> database = std::move(idle_.back());
      idle_.pop_back();
      if (!database->IsClosed()) return database;
    } else if (in_use_ == 0 || absl::Now() > refused_at_ + kRefusalInterval) {
      ++in_use_;
      mutex_.Unlock();
      absl::StatusOr<std::unique_ptr<Postgres>> database = Connect();
      mutex_.Lock();
      --in_use_;
      if (database.ok()) return database;
      // With other connections alive, the database may just be at its limit.
      refused_at_ = absl::Now();
      refusal_ = database.status();
      if (in_use_ == 0 && idle_.empty()) NoteOutage(refusal_);
    } else if (absl::Now() < deadline) {
      changed_.WaitWithTimeout(&mutex_, deadline - absl::Now());
    } else {
      NoteOutage(refusal_);
    }
  }
  return outage_;
}

void PostgresPool::NoteOutage(const absl::Status& cause) {
  if (outage_.ok()) on_change_(cause);
  outage_ = cause;
  idle_.clear();
  changed_.SignalAll();
  lost_.Signal();
}

void PostgresPool::Reconnect() {
  const absl::MutexLock lock(&mutex_);
  while (!ending_) {
    if (outage_.ok()) {
      lost_.Wait(&mutex_);
      continue;
    }
    lost_.WaitWithTimeout(&mutex_, kReconnectInterval);
    if (ending_) return;
    mutex_.Unlock();
    absl::StatusOr<std::unique_ptr<Postgres>> database = Connect();
    mutex_.Lock();
    outage_ = database.status();
    if (!database.ok()) continue;
    idle_.push_back(*std::move(database));
    on_change_(outage_);
  }
}

}  // namespace canon
