// The viewer's parts that come from running the request again: the steps'
// diffs, the IR around passes and after steps, and the attempts on input ops.

#ifndef CANON_SERVER_EXPORT_REPLAYED_PARTS_H_
#define CANON_SERVER_EXPORT_REPLAYED_PARTS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/index/indexed_run.h"
#include "core/trace/attempt_query.h"
#include "core/trace/snapshots.h"
#include "server/export/viewer_parts.h"

namespace canon {

// These replay one run. See core/driver/executor.h.
struct Replays {
  std::function<absl::StatusOr<Snapshots>(const SnapshotRequest&)> snapshots;
  std::function<absl::StatusOr<std::vector<v1::Attempt>>(const AttemptQuery&)>
      attempts;
};

// Fails with NOT_FOUND if the run has no such part.
absl::StatusOr<std::string> ReplayedPart(const IndexedRun& run,
                                         const PartName& name,
                                         const Replays& replays);

// Passes on those that go into a file, and then the part "missing", which says
// why others do not. It fails only where a later try would do better.
using PartSink = absl::FunctionRef<void(const PartName&, const std::string&)>;
absl::Status ReplayPartsForFile(const IndexedRun& run, const Replays& replays,
                                PartSink add);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_REPLAYED_PARTS_H_
