// An HTTP request and its response, apart from the library that carries them.
// Both are plain values, and not thread-safe.

#ifndef CANON_CLIENT_CLI_LIVE_HTTP_H_
#define CANON_CLIENT_CLI_LIVE_HTTP_H_

#include <map>
#include <string>

namespace canon::cli {

struct HttpRequest {
  // The Host header. It is empty if there is none.
  std::string host;
  std::string path;
  // The query's parameters, decoded.
  std::map<std::string, std::string> parameters;
};

struct HttpResponse {
  int status = 200;
  std::string body = {};
  std::string content_type = "text/plain; charset=utf-8";
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LIVE_HTTP_H_
