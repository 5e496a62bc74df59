// A replica's connections to PostgreSQL. It is thread-safe.
//
// The pool never has more than 8 backends. A connection that it has given up on
// counts until its backend has exited, because a backend that is stuck in a
// commit ignores both timeouts and disconnection.
//
// The pool is also a circuit breaker. Once the database is found unreachable,
// locked or too slow, every statement fails at once until a background thread
// finds it usable again. So an outage delays only the requests that discover
// it.

#ifndef CANON_SERVER_STORE_POSTGRES_POOL_H_
#define CANON_SERVER_STORE_POSTGRES_POOL_H_

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/store/postgres.h"
#include "server/store/sql_store.h"

namespace canon {

class PostgresPool {
 public:
  using Workload = SqlStore::Workload;

  // `on_change` is called with the cause when an outage begins, and with OK
  // when it ends.
  PostgresPool(std::string url,
               std::function<void(const absl::Status&)> on_change);
  ~PostgresPool();

  // Fails as Postgres::Run does, or with UNAVAILABLE if the statement was never
  // sent.
  absl::Status Run(Workload workload, const sql::Statement& statement,
                   const sql::OnRow& on_row, const PostgresTimeouts& timeouts);

 private:
  using Connection = std::unique_ptr<Postgres>;

  absl::StatusOr<Connection> Acquire(Workload workload)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<Connection> Connect(Workload workload)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Use(Workload workload, absl::FunctionRef<absl::Status()> work)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  int CountActive() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool HasRoom() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Discard(Connection connection) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void BeginOutage(const absl::Status& cause)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReconnectAfterOutages();

  const std::string url_;
  const std::function<void(const absl::Status&)> on_change_;

  absl::Mutex mutex_;
  // Signalled when a connection is released, and when an outage begins.
  absl::CondVar released_;
  absl::CondVar wake_reconnector_;

  // Every backend is in exactly one of these three. `active_` counts, for each
  // workload, the connections that are running a statement or being opened.
  std::array<int, 2> active_ ABSL_GUARDED_BY(mutex_) = {};
  std::vector<Connection> idle_ ABSL_GUARDED_BY(mutex_);
  std::vector<Connection> closing_ ABSL_GUARDED_BY(mutex_);

  // The last failure to connect, and when another attempt is due.
  absl::Status connect_error_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_connect_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();

  absl::Status outage_ ABSL_GUARDED_BY(mutex_);  // OK unless there is one.
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread reconnector_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_POOL_H_
