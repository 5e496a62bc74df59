// Helpers for tests that look into a recorded run.

#ifndef CANON_CORE_TESTING_RECORDED_RUNS_H_
#define CANON_CORE_TESTING_RECORDED_RUNS_H_

#include <vector>

#include "core/index/indexed_run.h"
#include "core/index/indexer.h"
#include "core/rewrite/op_ids.h"
#include "core/trace/compression.h"

namespace canon {

// Returns the ids of the ops that satisfy `predicate`.
template <typename Predicate>
std::vector<OpId> FindOps(const record::Run& run, Predicate predicate) {
  std::vector<OpId> found;
  for (OpId op = 0; op < static_cast<OpId>(run.ops_size()); ++op) {
    if (predicate(op, OpAt(run, op))) found.push_back(op);
  }
  return found;
}

inline IndexedRun Indexed(const record::PackedRun& packed) {
  return {packed.info(), BuildIndex(packed).value()};
}

inline IndexedRun Indexed(const record::Run& run) {
  record::PackedRun packed;
  *packed.mutable_info() = run.info();
  packed.set_blob(Compress(run).value());
  return Indexed(packed);
}

}  // namespace canon

#endif  // CANON_CORE_TESTING_RECORDED_RUNS_H_
