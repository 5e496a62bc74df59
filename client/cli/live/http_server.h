// Serves GET requests on 127.0.0.1, with libevent. Each request is answered on
// a thread of its own, so a slow one holds up no other. It takes over the
// process's signals, so only one thread may call it.

#ifndef CANON_CLIENT_CLI_LIVE_HTTP_SERVER_H_
#define CANON_CLIENT_CLI_LIVE_HTTP_SERVER_H_

#include <functional>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/cli/live/http.h"

namespace canon::cli {

// It must be thread-safe, and return soon once the token asks it to stop.
using HttpHandler =
    std::function<HttpResponse(const HttpRequest&, const std::stop_token&)>;

// Serves until SIGINT or SIGTERM. Port 0 means any free one. `on_ready` gets
// the port once connections and those signals are taken, and may give up with
// an error.
absl::Status ServeHttp(int port, const HttpHandler& handler,
                       absl::FunctionRef<absl::Status(int port)> on_ready);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LIVE_HTTP_SERVER_H_
