// The queries that SQLite and PostgreSQL answer alike. A subclass brings the
// connections, the insertion and the eviction.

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
  // A request waits for a prompt statement, which must so not wait for a
  // report.
  enum class Urgency : uint8_t { kPrompt, kReport };

  absl::Status Put(const NewRun& run) final;
  absl::StatusOr<record::Run> Get(const std::string& run_id) final;
  std::optional<StoredAnswer> FindAnswer(const std::string& key) final;
  absl::StatusOr<std::vector<Listed>> List(const v1::RunFilter& filter,
                                           int64_t sequence,
                                           int64_t limit) final;
  absl::StatusOr<std::vector<v1::PatternCount>> CountPatterns(
      const v1::RunFilter& filter) final;

 protected:
  explicit SqlStore(int64_t max_bytes) : max_bytes_(max_bytes) {}

  int64_t max_bytes() const { return max_bytes_; }

 private:
  // `bytes` is the size of its blobs, which is within the limit.
  virtual absl::Status Add(const NewRun& run, int64_t bytes) = 0;

  virtual absl::Status Select(Urgency urgency, const sql::Statement& statement,
                              const sql::OnRow& on_row) = 0;

  const int64_t max_bytes_;
};

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQL_STORE_H_
