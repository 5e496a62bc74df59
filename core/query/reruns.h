// Tells when a run is another one again, so that a build counts it once.

#ifndef CANON_CORE_QUERY_RERUNS_H_
#define CANON_CORE_QUERY_RERUNS_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "canon/v1/run.pb.h"

namespace canon {

bool IsNameless(const v1::RunInfo& run);

// It covers the run's file, pipeline and labels, however they are spelled.
std::string IdentityOf(const v1::RunInfo& run);

// This is not thread-safe.
class Reruns {
 public:
  // Takes runs from the newest on, and returns whether a newer one replaces
  // this one. That has the same identity, or the same input under a relative
  // path where this has an absolute one, or the other way round.
  bool IsReplaced(const v1::RunInfo& run);

 private:
  // These hold hashes, since a build may have very many runs.
  absl::flat_hash_set<uint64_t> identities_;
  absl::flat_hash_set<uint64_t> relative_paths_;
  absl::flat_hash_set<uint64_t> ends_of_absolute_paths_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_RERUNS_H_
