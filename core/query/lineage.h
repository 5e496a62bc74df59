// Answers where an output line came from, what became of an input line, and
// what was tried on it.

#ifndef CANON_CORE_QUERY_LINEAGE_H_
#define CANON_CORE_QUERY_LINEAGE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "canon/v1/trace_service.pb.h"
#include "core/index/indexed_run.h"
#include "core/query/page.h"

namespace canon {

absl::StatusOr<v1::WhyResponse> Why(const IndexedRun& run,
                                    const std::string& target, Page page);

// `max_steps` is as in v1::FateRequest.
absl::StatusOr<v1::FateResponse> Fate(const IndexedRun& run,
                                      const std::string& target, Page page,
                                      size_t max_steps = 0);

// `replay` lists the attempts on the ops that it is given.
absl::StatusOr<v1::WhyNotResponse> WhyNot(
    const IndexedRun& run, const std::string& target, Page page,
    absl::FunctionRef<
        absl::StatusOr<std::vector<v1::Attempt>>(std::vector<uint32_t>)>
        replay);

}  // namespace canon

#endif  // CANON_CORE_QUERY_LINEAGE_H_
