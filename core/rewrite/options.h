// Says how to rewrite. It is a plain value, whose defaults are mlir-opt's.

#ifndef CANON_CORE_REWRITE_OPTIONS_H_
#define CANON_CORE_REWRITE_OPTIONS_H_

#include <cstdint>
#include <limits>

#include "core/patterns/filter.h"

namespace canon {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

enum class RegionSimplify : uint8_t { kDisabled, kNormal, kAggressive };

enum class LocationPolicy : uint8_t {
  // Locations are those of mlir-opt: patterns fuse them, and a constant that
  // absorbs another or leaves its block loses its own.
  kUpstream,
  // This is for locations that nobody will see. A new op with a fused location
  // gets that of its step's op instead, as fused locations that feed one
  // another grow quadratically. Constants keep theirs.
  kUnfused,
};

struct RewriteOptions {
  int64_t max_iterations = 10;
  // This limits the patterns applied in one iteration.
  int64_t max_num_rewrites = kNoLimit;
  int64_t stop_after_step = kNoLimit;
  bool top_down = true;
  RegionSimplify region_simplify = RegionSimplify::kNormal;
  bool fold = true;
  bool cse_constants = true;
  bool cse_between_iterations = false;
  // This says whether it is an error, and not a warning, to run out of
  // iterations.
  bool test_convergence = false;
  LocationPolicy locations = LocationPolicy::kUpstream;
  Filter filter;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OPTIONS_H_
