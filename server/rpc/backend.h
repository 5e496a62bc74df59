// What the services share. It borrows its members, which are thread-safe.

#ifndef CANON_SERVER_RPC_BACKEND_H_
#define CANON_SERVER_RPC_BACKEND_H_

#include <string>

#include "core/engine.h"
#include "server/cache/cache.h"
#include "server/runtime/lifetime.h"
#include "server/runtime/metrics.h"
#include "server/runtime/options.h"
#include "server/store/store.h"
#include "server/worker/supervisor.h"

namespace canon {

struct Backend {
  const ServerOptions& options;
  Engine& engine;  // For what reads no IR. The rest is the supervisor's.
  Supervisor& supervisor;
  Workers& workers;
  Store& store;
  Cache& cache;
  const std::string& identity;  // Of the code, for cache keys.
  Lifetime& lifetime;
  Metrics& metrics;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_BACKEND_H_
