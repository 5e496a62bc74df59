// The life of a worker process.

#ifndef CANON_SERVER_WORKER_WORKER_MAIN_H_
#define CANON_SERVER_WORKER_WORKER_MAIN_H_

#include <sys/types.h>

#include "core/engine.h"
#include "support/descriptor.h"

namespace canon {

// Performs the jobs that come over `socket`, until it closes or `server` dies.
// Call it in a process that was just forked, and that `server` will adopt.
[[noreturn]] void RunWorker(Engine& engine, pid_t server, Descriptor socket,
                            Descriptor vitals);

}  // namespace canon

#endif  // CANON_SERVER_WORKER_WORKER_MAIN_H_
