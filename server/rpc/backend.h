// What the services share. It borrows its members, which are thread-safe.

#ifndef CANON_SERVER_RPC_BACKEND_H_
#define CANON_SERVER_RPC_BACKEND_H_

#include <memory>

#include "core/driver/compiler_instance.h"
#include "core/driver/executor.h"
#include "server/cache/cache.h"
#include "server/query/run_indexes.h"
#include "server/runtime/lifetime.h"
#include "server/runtime/loaded_code.h"
#include "server/runtime/metrics.h"
#include "server/runtime/options.h"
#include "server/runtime/queue.h"
#include "server/sandbox/parent/worker_pool.h"
#include "server/store/store.h"

namespace canon {

struct Backend {
  static int Cores();

  // Returns an executor for one request, which must have its turn in the queue.
  std::unique_ptr<Executor> NewExecutor(const Interruption& interruption) const;

  const ServerOptions& options;
  // While there are workers, this one is used only for what reads no IR.
  CompilerInstance& compiler;
  WorkerPool* workers;  // It is null under --workers=0.
  Queue& queue;
  Store& store;
  RunIndexes& indexes;
  Cache& cache;
  LoadedCode& code;
  Lifetime& lifetime;
  Metrics& metrics;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_BACKEND_H_
