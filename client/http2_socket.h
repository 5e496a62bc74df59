// Makes unary gRPC calls over a connected socket, one at a time and on the
// caller's thread. gRPC's own runtime takes longer to start than a small
// request takes to answer. It is not thread-safe.

#ifndef CANON_CLIENT_HTTP2_SOCKET_H_
#define CANON_CLIENT_HTTP2_SOCKET_H_

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "google/protobuf/message_lite.h"
#include "support/descriptor.h"

namespace canon {

// This is how one attempt at a call has ended.
struct CallResult {
  absl::Status status;
  // It is how long the server asks the caller to wait, if it invites a retry.
  std::optional<absl::Duration> pushback = {};
};

class Http2Socket {
 public:
  struct Call {
    std::string method;  // It is "/PACKAGE.SERVICE/METHOD".
    const google::protobuf::MessageLite& request;
    google::protobuf::MessageLite& response;
    absl::Time deadline = absl::InfiniteFuture();
    std::stop_token stop = {};
  };

  // During a call it pings a server that has been silent for `keepalive`, and
  // gives up if the silence lasts as long again.
  Http2Socket(Descriptor socket, absl::Duration keepalive);
  ~Http2Socket();

  CallResult Make(const Call& call);

  // Returns whether another call would reach the server. It reads what the
  // server has sent since the last one.
  bool IsUsable();

 private:
  class Session;

  const std::unique_ptr<Session> session_;
};

}  // namespace canon

#endif  // CANON_CLIENT_HTTP2_SOCKET_H_
