// Limits this process, for good, to computing and to the descriptors that it
// has. Any other system call fails with EPERM: it cannot open a file or socket,
// run a program or signal another process.

#ifndef CANON_SERVER_WORKER_SANDBOX_H_
#define CANON_SERVER_WORKER_SANDBOX_H_

#include "absl/status/status.h"

namespace canon {

// Leaves it able to fork.
absl::Status SandboxSpawner();

// Leaves it able to start threads only.
absl::Status SandboxWorker();

}  // namespace canon

#endif  // CANON_SERVER_WORKER_SANDBOX_H_
