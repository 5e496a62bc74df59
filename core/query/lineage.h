// Answers where an output line came from, and what became of an input line.

#ifndef CANON_CORE_QUERY_LINEAGE_H_
#define CANON_CORE_QUERY_LINEAGE_H_

#include <string>

#include "absl/status/statusor.h"
#include "canon/v1/trace_service.pb.h"
#include "core/query/page.h"
#include "core/trace/record.pb.h"

namespace canon {

absl::StatusOr<v1::WhyResponse> Why(const record::Run& run,
                                    const std::string& target, Page page);

absl::StatusOr<v1::FateResponse> Fate(const record::Run& run,
                                      const std::string& target, Page page);

}  // namespace canon

#endif  // CANON_CORE_QUERY_LINEAGE_H_
