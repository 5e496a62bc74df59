// Answers the requests of the live viewer's page, by asking canond.
// Thread-safe.
//
//   /TOKEN/                          the page
//   /TOKEN/part?run=ID&name=NAME     a part of a run
//   /TOKEN/rpc/METHOD?request=JSON   one of the queries that change nothing

#ifndef CANON_CLIENT_CLI_LIVE_ROUTES_H_
#define CANON_CLIENT_CLI_LIVE_ROUTES_H_

#include <string>

#include "client/cli/connect/server_choice.h"
#include "client/cli/live/http.h"

namespace canon::cli {

HttpResponse Route(const ServerChoice& server, const std::string& token,
                   const HttpRequest& request);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LIVE_ROUTES_H_
