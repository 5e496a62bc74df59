// The IR around a run's steps. It is too large to store, so it is taken only on
// request, and later by running the request again. These are plain values.

#ifndef CANON_CORE_TRACE_SNAPSHOTS_H_
#define CANON_CORE_TRACE_SNAPSHOTS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace canon {

// These are the fields of v1::Step that have the same names.
struct Snapshot {
  std::string diff;
  std::string ir_before;
  std::string ir_after;
};

// The keys are step numbers.
using Snapshots = std::map<int64_t, Snapshot>;

inline constexpr char kCutMark[] = "\n...\n";

struct SnapshotRequest {
  bool any() const { return diffs || ir || passes; }

  bool diffs = false;
  bool ir = false;
  std::function<bool(int64_t step)> wants = [](int64_t) { return true; };
  // No more snapshots are taken once they hold this much.
  size_t max_bytes = SIZE_MAX;
  // A longer diff or module is cut, and then ends in kCutMark.
  size_t max_text_bytes = SIZE_MAX;
  // In place of `diffs` and `ir`, this asks for the op that a pass ran on,
  // before and after. That run's first step must be wanted, and its last is the
  // key.
  bool passes = false;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_SNAPSHOTS_H_
