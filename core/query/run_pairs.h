// Works out which runs are runs of the same file.

#ifndef CANON_CORE_QUERY_RUN_PAIRS_H_
#define CANON_CORE_QUERY_RUN_PAIRS_H_

#include <string>
#include <vector>

#include "canon/v1/run.pb.h"

namespace canon {

// One of the two is null if its build lacks the file.
struct RunPair {
  const v1::RunInfo* base = nullptr;
  const v1::RunInfo* next = nullptr;
};

// Pairs runs by their identity, or else by their files' names, by those names
// below each build's common folder, or by their inputs. The runs must lack the
// labels that tell the builds apart. The pairs are sorted by name.
std::vector<RunPair> PairRuns(const std::vector<v1::RunInfo>& base,
                              const std::vector<v1::RunInfo>& next);

}  // namespace canon

#endif  // CANON_CORE_QUERY_RUN_PAIRS_H_
