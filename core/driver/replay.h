// Runs a stored run again, to take the snapshots that are too large to store.

#ifndef CANON_CORE_DRIVER_REPLAY_H_
#define CANON_CORE_DRIVER_REPLAY_H_

#include "absl/status/statusor.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

// See Executor::Replay.
absl::StatusOr<Snapshots> Replay(CompilerInstance& compiler,
                                 const record::Run& run,
                                 const SnapshotRequest& wanted,
                                 const Environment& environment);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_REPLAY_H_
