// Adds up how far each pattern got in some runs. It is not thread-safe.

#ifndef CANON_CORE_QUERY_COVERAGE_H_
#define CANON_CORE_QUERY_COVERAGE_H_

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "canon/v1/builds.pb.h"
#include "core/patterns/catalog.h"
#include "core/trace/record.pb.h"

namespace canon {

class CoverageTally {
 public:
  void Add(const v1::RunInfo& run, const record::Usage& usage);

  // If canonicalize ran, this adds its other patterns from `catalog`.
  std::vector<v1::PatternCoverage> Finish(const Catalog& catalog);

 private:
  struct Counts {
    int64_t steps = 0;
    int64_t tried_runs = 0;
    int64_t last_tried_in = 0;
  };

  // The key is the pass, the dialect and the pattern.
  std::map<std::tuple<std::string, std::string, std::string>, Counts> counts_;
  int64_t runs_ = 0;
  bool has_canonicalize_ = false;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_COVERAGE_H_
