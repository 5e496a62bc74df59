// Workers that are threads of this process. Nothing isolates them: a crash ends
// the server, and a job can be interrupted between attempts only.

#ifndef CANON_SERVER_WORKER_THREADS_H_
#define CANON_SERVER_WORKER_THREADS_H_

#include <memory>

#include "core/engine.h"
#include "server/worker/workers.h"

namespace canon {

// Borrows `engine`.
std::unique_ptr<Workers> MakeWorkerThreads(Engine& engine);

}  // namespace canon

#endif  // CANON_SERVER_WORKER_THREADS_H_
