// The channel under a Client, and what all calls over it have in common:
// credentials, retries on overload, cancellation and the wording of errors.
// Thread-safe.

#ifndef CANON_CLIENT_CONNECTION_H_
#define CANON_CLIENT_CONNECTION_H_

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "client/credentials.h"
#include "client/http2_socket.h"
#include "client/replicas.h"
#include "client/utf8.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "proto/transport/address.h"
#include "support/descriptor.h"
#include "support/status_macros.h"

namespace canon {

// A call without a timeout keeps retrying an overloaded server for this long.
inline constexpr absl::Duration kOverloadTimeout = absl::Minutes(1);

class Connection {
 public:
  static absl::StatusOr<std::shared_ptr<Connection>> Open(
      const std::string& address, const Credentials& credentials);

  // Uses a socket that is connected already. The connection and its copies keep
  // `server` alive.
  static std::shared_ptr<Connection> FromSocket(Descriptor socket,
                                                std::shared_ptr<void> server);

  // Returns a copy whose calls are cancelled when `stop` is requested.
  std::shared_ptr<Connection> Until(std::stop_token stop) const;

  // Returns a copy that sends all calls to one replica, over a channel of its
  // own. Replicas are numbered from a random one, and the numbers wrap around.
  // If that replica is unreachable, the next one is used.
  std::shared_ptr<Connection> PinnedTo(size_t replica) const;

  // The list is empty for a socket that was connected already.
  const std::vector<Address>& addresses() const {
    return replicas_.addresses();
  }
  // Returns the address as the user wrote it.
  const std::string& text() const { return text_; }
  const std::shared_ptr<grpc::Channel>& channel() const;

  // Calls `rpc`, and repeats the call while the server says that it is
  // overloaded.
  absl::Status Invoke(
      absl::Duration timeout,
      absl::FunctionRef<grpc::Status(grpc::ClientContext&)> rpc) const;

  // Calls a unary method, and repeats the call likewise.
  template <typename Service, typename Request, typename Response>
  absl::StatusOr<Response> Call(
      const char* name,
      grpc::Status (Service::Stub::*method)(grpc::ClientContext*,
                                            const Request&, Response*),
      const Request& request,
      absl::Duration timeout = absl::InfiniteDuration()) const {
    CANON_RETURN_IF_ERROR(CheckUtf8(request));
    Response response;
    if (IsPlainUnixSocket()) {
      CANON_RETURN_IF_ERROR(CallOverSocket(
          absl::StrCat("/", Service::service_full_name(), "/", name), request,
          response, timeout));
      return response;
    }
    typename Service::Stub stub(channel());
    CANON_RETURN_IF_ERROR(Invoke(timeout, [&](grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    }));
    return response;
  }

 private:
  // The channel is made on first use, because a batch uses only a pinned copy
  // of the connection that it is given.
  struct LazyChannel {
    absl::once_flag once;
    std::shared_ptr<grpc::Channel> channel;
  };

  // These sockets have served a call, and may serve the next.
  struct IdleSockets {
    absl::Mutex mutex;
    std::vector<std::unique_ptr<Http2Socket>> sockets ABSL_GUARDED_BY(mutex);
  };

  // Returns whether a unary call can do without gRPC's runtime.
  bool IsPlainUnixSocket() const;
  absl::StatusOr<std::unique_ptr<Http2Socket>> TakeSocket() const;
  absl::Status CallOverSocket(const std::string& method,
                              const google::protobuf::MessageLite& request,
                              google::protobuf::MessageLite& response,
                              absl::Duration timeout) const;
  absl::Status Retry(
      absl::Duration timeout,
      absl::FunctionRef<CallResult(absl::Time deadline)> attempt) const;
  std::shared_ptr<grpc::Channel> MakeChannel() const;
  absl::Status Explain(const absl::Status& status,
                       absl::Duration timeout) const;

  Replicas replicas_;
  std::string text_;
  Credentials credentials_;
  bool uses_tls_ = false;
  std::stop_token stop_;
  std::optional<size_t> pinned_replica_;
  // The server is declared first so that the channel closes before it ends.
  std::shared_ptr<void> server_;
  std::shared_ptr<LazyChannel> channel_ = std::make_shared<LazyChannel>();
  std::shared_ptr<IdleSockets> idle_ = std::make_shared<IdleSockets>();
};

}  // namespace canon

#endif  // CANON_CLIENT_CONNECTION_H_
