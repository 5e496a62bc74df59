// The life of a worker process.

#ifndef CANON_SERVER_SANDBOX_CHILD_WORKER_H_
#define CANON_SERVER_SANDBOX_CHILD_WORKER_H_

#include <sys/types.h>

#include "core/driver/compiler_instance.h"
#include "server/sandbox/child/mlir_globals.h"
#include "support/descriptor.h"

namespace canon {

struct WorkerSetup {
  Descriptor socket;
  Descriptor crash_record;
  pid_t adopter;  // See ForkRequest.
  bool has_seccomp;
};

// Performs the tasks that come over the socket, until it closes or the adopter
// dies. Call it in a process that was just forked.
[[noreturn]] void RunWorker(CompilerInstance& compiler, MlirGlobals& globals,
                            WorkerSetup setup);

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_WORKER_H_
