// Implements the queries that are the same in SQLite and PostgreSQL. A subclass
// manages the connections, and inserts and evicts runs, because the two
// databases differ there.

#ifndef CANON_SERVER_STORE_SQL_STORE_H_
#define CANON_SERVER_STORE_SQL_STORE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace canon {

class SqlStore : public Store {
 public:
  // Each workload has its own connections, so that a slow query never delays a
  // canonicalization.
  enum class Workload : uint8_t {
    kRequest,  // A cache look-up or an insertion, which a request waits for.
    kQuery,    // A query of the stored runs, or an eviction.
  };

  absl::Status Put(const NewRun& run) final;
  absl::StatusOr<v1::RunInfo> Find(const std::string& run_id) final;
  absl::StatusOr<std::string> GetRecord(const std::string& run_id) final;
  absl::StatusOr<std::string> GetPage(const std::string& run_id,
                                      int64_t number) final;
  absl::Status PutPages(const std::string& run_id,
                        const std::vector<std::string>& pages) final;
  std::optional<StoredAnswer> FindAnswer(const std::string& key) final;
  absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                           int64_t sequence, int64_t limit,
                                           Detail detail) final;

 protected:
  explicit SqlStore(int64_t max_bytes) : max_bytes_(max_bytes) {}

  int64_t max_bytes() const { return max_bytes_; }

 private:
  // `bytes` is the size of the run's blobs. Put has checked it against the
  // limit.
  virtual absl::Status Insert(const NewRun& run, int64_t bytes) = 0;

  // Likewise, `bytes` is the size of the pages.
  virtual absl::Status InsertPages(const std::string& run_id,
                                   const std::vector<std::string>& pages,
                                   int64_t bytes) = 0;

  virtual absl::Status Select(Workload workload,
                              const sql::Statement& statement,
                              const sql::OnRow& on_row) = 0;

  absl::StatusOr<std::string> SelectBlob(const std::string& run_id,
                                         const sql::Statement& query);
  absl::Status AddOlderUsages(const v1::RunFilter& filter,
                              std::vector<Listed>& runs);

  const int64_t max_bytes_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQL_STORE_H_
