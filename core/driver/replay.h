// Runs a stored run again, to see what is too large to store: the IR around
// its steps, and the attempts that failed.

#ifndef CANON_CORE_DRIVER_REPLAY_H_
#define CANON_CORE_DRIVER_REPLAY_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/trace/attempt_query.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

// See Executor::Replay.
absl::StatusOr<Snapshots> Replay(CompilerInstance& compiler,
                                 const record::Run& run,
                                 const SnapshotRequest& wanted,
                                 const Environment& environment);

// See Executor::ListAttempts.
absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
    CompilerInstance& compiler, const record::Run& run,
    const AttemptQuery& query, const Environment& environment);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_REPLAY_H_
