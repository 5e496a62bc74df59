// Opens stored runs for queries, and makes their indexes as they are needed.
//
// Most runs are never asked about, so an index is made by the first query. A
// small run's is not even stored. It borrows the store, and is thread-safe.

#ifndef CANON_SERVER_QUERY_RUN_INDEXES_H_
#define CANON_SERVER_QUERY_RUN_INDEXES_H_

#include <climits>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/index/indexed_run.h"
#include "core/rewrite/interruption.h"
#include "server/runtime/queue.h"
#include "server/store/store.h"

namespace canon {

class RunIndexes {
 public:
  explicit RunIndexes(Store& store) : store_(store) {}

  // See Store::Find for `run_id`. The run borrows `interruption`, and stops
  // reading when that fails.
  absl::StatusOr<std::unique_ptr<IndexedRun>> Open(
      const std::string& run_id, const Interruption& interruption);

  absl::StatusOr<record::PackedRun> ReadRecord(const v1::RunInfo& info);

  // Indexes a run that was just stored, if its first query would otherwise wait
  // noticeably.
  void IndexIfHuge(const record::PackedRun& run,
                   const Interruption& interruption);

 private:
  // Returns null if the store has no index of the run.
  absl::StatusOr<std::unique_ptr<IndexedRun>> OpenStored(
      const v1::RunInfo& info, const Interruption& interruption);
  absl::StatusOr<Pages> BuildAndStore(const record::PackedRun& run);

  Store& store_;
  // Making an index takes memory in proportion to the run, so only one large
  // one is made at a time.
  Queue builders_{
      {.working = 1, .max_length = INT_MAX, .max_bytes = INT64_MAX}};
};

}  // namespace canon

#endif  // CANON_SERVER_QUERY_RUN_INDEXES_H_
