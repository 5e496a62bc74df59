// Goes through the stored runs that a filter selects, the newest first, a few
// hundred at a time. It borrows its arguments, and is not thread-safe.

#ifndef CANON_SERVER_QUERY_RUN_SEARCH_H_
#define CANON_SERVER_QUERY_RUN_SEARCH_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "canon/v1/trace_service.pb.h"
#include "core/driver/compiler_instance.h"
#include "core/query/page.h"
#include "core/query/pattern_query.h"
#include "core/rewrite/interruption.h"
#include "server/store/store.h"

namespace canon {

class RunSearch {
 public:
  RunSearch(Store& store, CompilerInstance& compiler,
            const Interruption& interruption)
      : store_(store), compiler_(compiler), interruption_(interruption) {}

  absl::StatusOr<v1::ListRunsResponse> List(const v1::RunFilter& filter,
                                            Page page);

  // Leaves out the runs that were run again. See GetPatternStatsRequest.
  absl::Status ForEachOfBuild(const v1::RunFilter& filter, Store::Detail detail,
                              absl::FunctionRef<void(Store::Listed&)> visit);

  // Fails unless the catalog or a stored run knows a pattern by this entry.
  absl::Status CheckPattern(const std::string& entry);

  PatternQuery QueryFor(const std::string& entry) {
    return entry.empty() ? PatternQuery() : PatternQuery(entry, catalog());
  }

  const Catalog& catalog() { return compiler_.catalog(); }

 private:
  // Starts at `sequence`, and goes on while `visit` returns true.
  absl::Status Scan(const v1::RunFilter& filter, int64_t sequence,
                    int64_t at_once, Store::Detail detail,
                    absl::FunctionRef<bool(Store::Listed&)> visit);

  Store& store_;
  CompilerInstance& compiler_;
  const Interruption& interruption_;
};

}  // namespace canon

#endif  // CANON_SERVER_QUERY_RUN_SEARCH_H_
