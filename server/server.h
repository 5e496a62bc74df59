// Runs a server, from listening to draining.

#ifndef CANON_SERVER_SERVER_H_
#define CANON_SERVER_SERVER_H_

#include "absl/status/status.h"
#include "core/driver/engine_options.h"
#include "server/runtime/options.h"

namespace canon {

// Serves until told to stop, by RPC, SIGTERM or SIGINT, or until idle. Call it
// before any thread is started: it sets up signals for all of them.
absl::Status Serve(const ServerOptions& options,
                   const EngineOptions& engine_options);

}  // namespace canon

#endif  // CANON_SERVER_SERVER_H_
