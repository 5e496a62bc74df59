#include "server/store/postgres_pool.h"

#include <utility>

#include "absl/time/clock.h"
#include "server/store/postgres_schema.h"
#include "support/status_macros.h"

namespace canon {
namespace {

struct Quota {
  int connections;
  absl::Duration acquire_timeout;
};

// This is indexed by Workload.
constexpr std::array<Quota, 2> kQuotas = {{
    {.connections = 6, .acquire_timeout = absl::Seconds(3)},
    {.connections = 2, .acquire_timeout = absl::Seconds(30)},
}};
constexpr int kMaxBackends = kQuotas[0].connections + kQuotas[1].connections;

constexpr absl::Duration kReconnectInterval = absl::Milliseconds(500);
// After the database has refused one more connection, the pool makes do with
// those that it has for this long.
constexpr absl::Duration kConnectBackoff = absl::Seconds(5);
// Nothing signals that a backend has exited, so waiters check this often.
constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

}  // namespace

PostgresPool::PostgresPool(std::string url,
                           std::function<void(const absl::Status&)> on_change)
    : url_(std::move(url)),
      on_change_(std::move(on_change)),
      reconnector_([this] { ReconnectAfterOutages(); }) {}

PostgresPool::~PostgresPool() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
    wake_reconnector_.Signal();
  }
  reconnector_.join();
}

absl::Status PostgresPool::Run(Workload workload,
                               const sql::Statement& statement,
                               const sql::OnRow& on_row,
                               const PostgresTimeouts& timeouts) {
  const absl::MutexLock lock(&mutex_);
  absl::StatusOr<Connection> connection = Acquire(workload);
  if (!connection.ok()) {
    return absl::UnavailableError(connection.status().message());
  }
  absl::Status status = Use(workload, [&] {
    return (*connection)->Run(statement, on_row, timeouts);
  });
  if (status.ok()) {
    idle_.push_back(*std::move(connection));
    return status;
  }
  Discard(*std::move(connection));
  // A query may time out just because it is large, which is no reason to stop
  // storing runs.
  if (workload == Workload::kRequest && !absl::IsFailedPrecondition(status)) {
    BeginOutage(status);
  }
  return status;
}

absl::StatusOr<PostgresPool::Connection> PostgresPool::Acquire(
    Workload workload) {
  const auto index = static_cast<size_t>(workload);
  const absl::Time deadline = absl::Now() + kQuotas[index].acquire_timeout;
  while (outage_.ok()) {
    const bool is_within_quota = active_[index] < kQuotas[index].connections;
    const bool is_backing_off =
        CountActive() > 0 && absl::Now() < next_connect_;
    if (is_within_quota && !idle_.empty()) {
      Connection connection = std::move(idle_.back());
      idle_.pop_back();
      if (!connection->IsBroken()) return connection;
      Discard(std::move(connection));
    } else if (is_within_quota && !is_backing_off && HasRoom()) {
      absl::StatusOr<Connection> connection = Connect(workload);
      if (connection.ok()) return connection;
      // While other connections work, the database may just be at its limit.
      connect_error_ = connection.status();
      next_connect_ = absl::Now() + kConnectBackoff;
      if (CountActive() == 0 && idle_.empty()) BeginOutage(connect_error_);
    } else if (absl::Now() < deadline) {
      released_.WaitWithTimeout(&mutex_, kPollInterval);
    } else if (is_within_quota && is_backing_off) {
      BeginOutage(connect_error_);
    } else {
      return absl::UnavailableError("all connections to it are busy");
    }
  }
  return outage_;
}

absl::StatusOr<PostgresPool::Connection> PostgresPool::Connect(
    Workload workload) {
  const bool is_outage = !outage_.ok();
  Connection connection;
  absl::Status status = Use(workload, [&] {
    CANON_ASSIGN_OR_RETURN(connection, Postgres::Open(url_));
    CANON_RETURN_IF_ERROR(connection->ConfigureSession());
    CANON_RETURN_IF_ERROR(PrepareSchema(*connection));
    // If an outage ended while a table is still locked, requests would have to
    // discover the lock again and again.
    return is_outage ? CheckTablesAreUnlocked(*connection) : absl::OkStatus();
  });
  if (status.ok()) return connection;
  if (connection != nullptr) Discard(std::move(connection));
  return status;
}

// Runs `work` without the mutex, and meanwhile counts one connection as active.
absl::Status PostgresPool::Use(Workload workload,
                               absl::FunctionRef<absl::Status()> work) {
  ++active_[static_cast<size_t>(workload)];
  mutex_.Unlock();
  absl::Status status = work();
  mutex_.Lock();
  --active_[static_cast<size_t>(workload)];
  released_.SignalAll();
  return status;
}

int PostgresPool::CountActive() const { return active_[0] + active_[1]; }

bool PostgresPool::HasRoom() {
  std::erase_if(closing_, std::mem_fn(&Postgres::Disconnect));
  return CountActive() + std::ssize(idle_) + std::ssize(closing_) <
         kMaxBackends;
}

void PostgresPool::Discard(Connection connection) {
  if (!connection->Disconnect()) closing_.push_back(std::move(connection));
}

void PostgresPool::BeginOutage(const absl::Status& cause) {
  if (outage_.ok()) on_change_(cause);
  outage_ = cause;
  released_.SignalAll();
  wake_reconnector_.Signal();
}

void PostgresPool::ReconnectAfterOutages() {
  const absl::MutexLock lock(&mutex_);
  while (!stopping_) {
    if (outage_.ok()) {
      wake_reconnector_.Wait(&mutex_);
      continue;
    }
    wake_reconnector_.WaitWithTimeout(&mutex_, kReconnectInterval);
    // These may lead to a host that is gone, and they would take up the room
    // for a new connection.
    for (Connection& stale : std::exchange(idle_, {}))
      Discard(std::move(stale));
    if (stopping_ || !HasRoom()) continue;
    absl::StatusOr<Connection> connection = Connect(Workload::kRequest);
    outage_ = connection.status();
    if (!connection.ok()) continue;
    idle_.push_back(*std::move(connection));
    on_change_(outage_);
  }
}

}  // namespace canon
