#include "client/cli/live/live_view.h"

#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/live/http_server.h"
#include "client/cli/live/routes.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

// Every user of the machine can reach the port, so the address is a secret.
absl::StatusOr<std::string> MakeToken() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0)
    return absl::ErrnoToStatus(errno, "cannot get random bytes");
  return absl::BytesToHexString(bytes);
}

// Returns the end of the address. It asks the server even without a run, so
// that an unreachable one is reported here, and not in the browser.
absl::StatusOr<std::string> FragmentFor(const Client& client,
                                        const std::string& run) {
  if (run.empty()) {
    CANON_RETURN_IF_ERROR(client.GetServerInfo().status());
    return "";
  }
  v1::GetRunRequest request;
  request.set_run_id(run);
  CANON_ASSIGN_OR_RETURN(const v1::GetRunResponse found,
                         client.GetRun(request));
  return "#run=" + found.run().run_id();
}

}  // namespace

Result LiveView(const ServerChoice& server, const std::string& run, int port) {
  CANON_ASSIGN_OR_RETURN(const std::string token, MakeToken());
  CANON_ASSIGN_OR_RETURN(const std::string fragment,
                         server.WithClient([&](const Client& client) {
                           return FragmentFor(client, run);
                         }));
  const auto answer = [&](const HttpRequest& request,
                          const std::stop_token& stop) {
    ServerChoice until_stopped = server;
    until_stopped.stop = stop;
    return Route(until_stopped, token, request);
  };
  const auto announce = [&](int bound_port) {
    CANON_RETURN_IF_ERROR(WriteOutput(
        kStandardStream, absl::StrCat("http://127.0.0.1:", bound_port, "/",
                                      token, "/", fragment, "\n")));
    std::cerr
        << "canon: open this address in a browser; press Ctrl-C to stop\n";
    return absl::OkStatus();
  };
  CANON_RETURN_IF_ERROR(ServeHttp(port, answer, announce));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
