// Implements `canon trace view --live`, which serves the viewer to a browser on
// this machine. Only one thread may call it.

#ifndef CANON_CLIENT_CLI_LIVE_LIVE_VIEW_H_
#define CANON_CLIENT_CLI_LIVE_LIVE_VIEW_H_

#include <string>

#include "client/cli/commands/exit_status.h"
#include "client/cli/connect/server_choice.h"

namespace canon::cli {

// Serves until SIGINT or SIGTERM. `run` is the one to open first, and may be
// empty. Port 0 means any free one.
Result LiveView(const ServerChoice& server, const std::string& run, int port);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LIVE_LIVE_VIEW_H_
