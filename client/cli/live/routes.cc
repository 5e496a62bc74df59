#include "client/cli/live/routes.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/utf8.h"
#include "proto/messages/json.h"

namespace canon::cli {
namespace {

constexpr char kJson[] = "application/json";

// Another site can make its own name resolve to 127.0.0.1, but the browser then
// sends that name. The port may be any, as it is behind `ssh -L`.
bool IsLoopback(absl::string_view host) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(host, absl::MaxSplits(':', 1));
  return (parts.first == "127.0.0.1" ||
          absl::EqualsIgnoreCase(parts.first, "localhost")) &&
         std::ranges::all_of(parts.second, absl::ascii_isdigit);
}

// Its time does not depend on how much of the secret is right.
bool ConsumeSecret(absl::string_view& text, absl::string_view secret) {
  if (text.size() < secret.size()) return false;
  volatile int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i)
    difference = difference | (text[i] ^ secret[i]);
  text.remove_prefix(secret.size());
  return difference == 0;
}

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kFailedPrecondition:
      return 409;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

HttpResponse Failure(const absl::Status& status) {
  // gRPC gives no message for a method that the server lacks.
  return {HttpStatusOf(status.code()),
          absl::IsUnimplemented(status)
              ? "the server is too old for this; upgrade canond"
              : MaskInvalidUtf8(std::string(status.message()))};
}

std::string Parameter(const HttpRequest& request, const std::string& name) {
  const auto found = request.parameters.find(name);
  return found == request.parameters.end() ? "" : found->second;
}

HttpResponse Part(const ServerChoice& server, const std::string& run,
                  const std::string& name, const char* content_type) {
  v1::GetViewerPartRequest request;
  request.set_run_id(run);
  request.set_name(name);
  absl::StatusOr<v1::GetViewerPartResponse> part = server.WithClient(
      [&](const Client& client) { return client.GetViewerPart(request); });
  if (!part.ok()) return Failure(part.status());
  return {200, std::move(*part->mutable_data()), content_type};
}

template <typename Request, typename Response>
HttpResponse Call(const ServerChoice& server,
                  absl::StatusOr<Response> (Client::*method)(const Request&)
                      const,
                  const std::string& json) {
  Request request;
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(
          json.empty() ? "{}" : json, &request);
      !parsed.ok()) {
    return Failure(absl::InvalidArgumentError(
        absl::StrCat("the request is not a ", Request::descriptor()->name(),
                     " in JSON: ", std::string(parsed.message()))));
  }
  const absl::StatusOr<Response> response = server.WithClient(
      [&](const Client& client) { return (client.*method)(request); });
  if (!response.ok()) return Failure(response.status());
  return {200, ToJson(*response), kJson};
}

HttpResponse Rpc(const ServerChoice& server, absl::string_view method,
                 const std::string& json) {
  if (method == "ListRuns") return Call(server, &Client::ListRuns, json);
  if (method == "GetRun") return Call(server, &Client::GetRun, json);
  if (method == "DiffRuns") return Call(server, &Client::DiffRuns, json);
  if (method == "CompareBuilds")
    return Call(server, &Client::CompareBuilds, json);
  if (method == "GetCoverage") return Call(server, &Client::GetCoverage, json);
  if (method == "GetPatternStats")
    return Call(server, &Client::GetPatternStats, json);
  return Failure(absl::NotFoundError(
      absl::StrCat("the viewer has no method '", method, "'")));
}

}  // namespace

HttpResponse Route(const ServerChoice& server, const std::string& token,
                   const HttpRequest& request) {
  if (!IsLoopback(request.host))
    return {403, "the host must be 127.0.0.1 or localhost"};
  absl::string_view path = request.path;
  // Browsers ask for it unbidden, and log an error if it is missing.
  if (path == "/favicon.ico") return {204};
  if (!ConsumeSecret(path, "/" + token + "/"))
    return {403, "open the address that `canon trace view --live` printed"};
  if (path.empty())
    return Part(server, /*run=*/"", /*name=*/"", "text/html; charset=utf-8");
  if (path == "part") {
    const std::string name = Parameter(request, "name");
    if (name.empty()) return {400, "a part needs a name"};
    return Part(server, Parameter(request, "run"), name, kJson);
  }
  if (absl::ConsumePrefix(&path, "rpc/"))
    return Rpc(server, path, Parameter(request, "request"));
  return {404, "the viewer has no such page"};
}

}  // namespace canon::cli
