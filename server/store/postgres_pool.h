// A server's connections to its database. Thread-safe.
//
// Once the database is found to be away, statements fail at once and a thread
// reconnects. So an outage holds up only the requests that discover it.

#ifndef CANON_SERVER_STORE_POSTGRES_POOL_H_
#define CANON_SERVER_STORE_POSTGRES_POOL_H_

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/store/postgres.h"
#include "server/store/sql_store.h"

namespace canon {

class PostgresPool {
 public:
  using Urgency = SqlStore::Urgency;

  // `on_change` hears when the database is lost, and with OK when it is back.
  PostgresPool(std::string url,
               std::function<void(const absl::Status&)> on_change);
  ~PostgresPool();

  absl::Status Run(Urgency urgency, const sql::Statement& statement,
                   const sql::OnRow& on_row = nullptr);

 private:
  absl::StatusOr<std::unique_ptr<Postgres>> Connect() const;
  absl::Status AwaitTurn(Urgency urgency, absl::Time deadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<std::unique_ptr<Postgres>> Take(absl::Time deadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteOutage(const absl::Status& cause)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Reconnect();

  const std::string url_;
  const std::function<void(const absl::Status&)> on_change_;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::vector<std::unique_ptr<Postgres>> idle_ ABSL_GUARDED_BY(mutex_);
  std::array<int, 2> busy_ ABSL_GUARDED_BY(mutex_) = {};  // By urgency.
  int in_use_ ABSL_GUARDED_BY(mutex_) = 0;                // Or being opened.
  absl::Status refusal_ ABSL_GUARDED_BY(mutex_);  // The last of a connection.
  absl::Time refused_at_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  absl::Status outage_ ABSL_GUARDED_BY(mutex_);
  absl::CondVar lost_;
  bool ending_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread reconnector_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_POSTGRES_POOL_H_
