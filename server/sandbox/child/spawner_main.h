// The life of the spawner, the process that forks workers.

#ifndef CANON_SERVER_SANDBOX_CHILD_SPAWNER_MAIN_H_
#define CANON_SERVER_SANDBOX_CHILD_SPAWNER_MAIN_H_

#include "absl/status/statusor.h"
#include "core/driver/engine_options.h"

namespace canon {

// Forks a worker for each request of the server. If `options` is an error,
// it tells the server that instead. It returns only if it cannot begin.
absl::Status RunSpawner(const absl::StatusOr<EngineOptions>& options);

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_SPAWNER_MAIN_H_
