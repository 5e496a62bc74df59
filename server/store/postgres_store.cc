#include "server/store/postgres_store.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "proto/messages/proto_time.h"
#include "server/store/postgres_pool.h"
#include "server/store/sql_store.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// PostgreSQL refuses a message of 1 GiB.
constexpr int64_t kMaxRunBytes = 1'000'000'000;
// This approximates the size of a row's header and its index entries.
constexpr int64_t kRowBytes = 128;
// Adding up the runs' sizes takes a table scan, so a replica evicts only this
// many times while it adds as many bytes as the limit allows.
constexpr int64_t kEvictionsPerLimit = 64;
// Deleting in batches keeps each transaction short.
constexpr int64_t kRunsPerEviction = 1000;
constexpr int64_t kPagesPerStatement = 256;

// The server's statement timeout includes the time to transfer the data. An
// insertion knows its size, and gets extra time at this rate.
constexpr int64_t kSlowestBytesPerSecond = 5'000'000;
// A read does not know its size, so it is limited mainly by the server's
// silence. Giving up on a read leaves nothing in doubt.
constexpr PostgresTimeouts kLookupTimeouts = {.statement = absl::Minutes(5)};
constexpr PostgresTimeouts kQueryTimeouts = {.statement = absl::Minutes(5),
                                             .silence = absl::Seconds(30)};

template <typename Map>
void AppendRows(const char* start, const Map& rows, sql::Statement& insertion) {
  if (rows.empty()) return;
  insertion.Append(start);
  const char* next = "(?, ?)";
  for (const auto& [key, value] : rows) {
    insertion.Append(std::exchange(next, ", (?, ?)"), {key, value});
  }
  insertion.Append(") AS given)");
}

// Inserts all of a run's rows in a single statement, which makes it one
// transaction and one round trip.
sql::Statement Insertion(const NewRun& run, const std::string& info,
                         int64_t bytes) {
  sql::Statement insertion = {
      "WITH run AS (INSERT INTO runs VALUES (DEFAULT, ?, ?, ?, ?, ?, ?) "
      "RETURNING sequence)",
      {run.packed.info().run_id(),
       absl::ToUnixMicros(FromProto(run.packed.info().time())),
       run.packed.info().input_name(), int64_t{run.packed.info().outcome()},
       sql::Blob{info}, bytes}};
  AppendRows(", labelled AS (INSERT INTO labels SELECT * FROM run, (VALUES ",
             run.packed.info().labels(), insertion);
  AppendRows(", counted AS (INSERT INTO patterns SELECT * FROM run, (VALUES ",
             run.packed.patterns(), insertion);
  if (!run.cache_key.empty()) {
    insertion.Append(
        ", answered AS (INSERT INTO answers SELECT sequence, ?, ? FROM run ON "
        "CONFLICT (key) DO ",
        {sql::Blob{run.cache_key}, sql::Blob{run.cache_entry}});
    insertion.Append(
        run.ReplacesAnswer()
            ? "UPDATE SET sequence = excluded.sequence, entry = excluded.entry)"
            : "NOTHING)");
  }
  insertion.Append(", used AS (INSERT INTO usages SELECT sequence, ? FROM run)",
                   {sql::Blob{run.packed.usage()}});
  insertion.Append(" INSERT INTO records SELECT sequence, ? FROM run",
                   {sql::Blob{run.packed.blob()}});
  return insertion;
}

// Inserts the pages from `begin` up to `end`, and adds what is new of them to
// their run's size. Another replica may be inserting the same ones.
sql::Statement PageInsertion(const std::string& run_id,
                             const std::vector<std::string>& pages,
                             int64_t begin, int64_t end) {
  sql::Statement insertion = {
      "WITH added AS (INSERT INTO pages SELECT sequence, given.* FROM runs, "
      "(VALUES "};
  for (int64_t number = begin; number < end; ++number)
    insertion.Append(number == begin ? "(?, ?)" : ", (?, ?)",
                     {number, sql::Blob{pages[number]}});
  insertion.Append(
      ") AS given WHERE run_id = ? ON CONFLICT DO NOTHING RETURNING "
      "length(page) AS size) UPDATE runs SET bytes = bytes + "
      "(SELECT coalesce(sum(size + ?), 0) FROM added) WHERE run_id = ?",
      {run_id, kRowBytes, run_id});
  return insertion;
}

class PostgresStore final : public SqlStore {
 public:
  PostgresStore(const std::string& url, std::string name, int64_t max_bytes,
                std::function<void(const absl::Status&)> on_change)
      : SqlStore(max_bytes),
        name_(std::move(name)),
        pool_(url, std::move(on_change)),
        evictor_([this] { EvictWhenDue(); }) {}

  ~PostgresStore() override {
    {
      const absl::MutexLock lock(&mutex_);
      stopping_ = true;
      changed_.Signal();
    }
    evictor_.join();
  }

  std::string Describe() override {
    const absl::Status status =
        Select(Workload::kRequest, {"SELECT FROM store_format"}, nullptr);
    return status.ok() ? name_ : std::string(status.message());
  }

 private:
  absl::Status Insert(const NewRun& run, int64_t bytes) override {
    if (bytes > kMaxRunBytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the run takes ", bytes, " bytes, and PostgreSQL takes ",
                       kMaxRunBytes));
    }
    const std::string info = run.packed.info().SerializeAsString();
    const int64_t rows =
        4 + run.packed.info().labels_size() + std::ssize(run.packed.patterns());
    bytes += std::ssize(info) + rows * kRowBytes;
    PostgresTimeouts timeouts;
    timeouts.statement += absl::Seconds(bytes / kSlowestBytesPerSecond);
    timeouts.silence += absl::Seconds(bytes / kSlowestBytesPerSecond);
    const absl::Status status = pool_.Run(
        Workload::kRequest, Insertion(run, info, bytes), nullptr, timeouts);
    if (absl::IsUnknown(status)) {
      return Failure(absl::StrCat(
          status.message(), "; the commit was not confirmed, so run ",
          run.packed.info().run_id(), " may still appear"));
    }
    if (!status.ok()) return Failure(status.message());
    NoteAdded(bytes);
    return absl::OkStatus();
  }

  absl::Status InsertPages(const std::string& run_id,
                           const std::vector<std::string>& pages,
                           int64_t bytes) override {
    // The root goes last.
    for (int64_t end = std::ssize(pages); end > 0; end -= kPagesPerStatement) {
      const int64_t begin = std::max<int64_t>(0, end - kPagesPerStatement);
      CANON_RETURN_IF_ERROR(Select(
          Workload::kQuery, PageInsertion(run_id, pages, begin, end), nullptr));
    }
    NoteAdded(bytes);
    return absl::OkStatus();
  }

  void NoteAdded(int64_t bytes) {
    const absl::MutexLock lock(&mutex_);
    bytes_until_eviction_ -= bytes;
    if (bytes_until_eviction_ < 0) changed_.Signal();
  }

  absl::Status Select(Workload workload, const sql::Statement& statement,
                      const sql::OnRow& on_row) override {
    const absl::Status status = pool_.Run(
        workload, statement, on_row,
        workload == Workload::kQuery ? kQueryTimeouts : kLookupTimeouts);
    return status.ok() ? status : Failure(status.message());
  }

  // The pool's codes are not passed on, because a client would take UNAVAILABLE
  // or DEADLINE_EXCEEDED to be about this replica.
  absl::Status Failure(absl::string_view cause) const {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot use the store ", name_, ": ", cause));
  }

  void EvictWhenDue() {
    const absl::MutexLock lock(&mutex_);
    while (!stopping_) {
      if (bytes_until_eviction_ >= 0) {
        changed_.Wait(&mutex_);
        continue;
      }
      bytes_until_eviction_ = max_bytes() / kEvictionsPerLimit;
      mutex_.Unlock();
      // After a failure, the next eviction removes these runs as well.
      Evict().IgnoreError();
      mutex_.Lock();
    }
  }

  absl::Status Evict() {
    int64_t last_evicted = 0;
    // The newest run stays, even if its rows take it past the limit.
    CANON_RETURN_IF_ERROR(Select(
        Workload::kQuery,
        {"SELECT sequence FROM (SELECT sequence, bytes, "
         "sum(bytes) OVER (ORDER BY sequence DESC) AS total FROM runs) AS sums "
         "WHERE total > ? AND total > bytes ORDER BY sequence DESC LIMIT 1",
         {max_bytes()}},
        [&](const sql::Row& row) { last_evicted = row.Integer(0); }));
    for (bool more = last_evicted > 0; more && !IsStopping();) {
      more = false;
      // SKIP LOCKED keeps replicas that evict together from blocking each
      // other.
      CANON_RETURN_IF_ERROR(
          Select(Workload::kQuery,
                 {"DELETE FROM runs WHERE sequence IN (SELECT sequence FROM "
                  "runs WHERE sequence <= ? "
                  "ORDER BY sequence LIMIT ? FOR UPDATE SKIP LOCKED) "
                  "RETURNING sequence",
                  {last_evicted, kRunsPerEviction}},
                 [&](const sql::Row&) { more = true; }));
    }
    return absl::OkStatus();
  }

  bool IsStopping() {
    const absl::MutexLock lock(&mutex_);
    return stopping_;
  }

  const std::string name_;
  PostgresPool pool_;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  int64_t bytes_until_eviction_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread evictor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(
    const std::string& url, int64_t max_bytes,
    std::function<void(const absl::Status&)> on_change) {
  CANON_ASSIGN_OR_RETURN(std::string name, DescribePostgresUrl(url));
  return std::make_unique<PostgresStore>(url, std::move(name), max_bytes,
                                         std::move(on_change));
}

}  // namespace canon
