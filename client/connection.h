// The channel under a Client, and what every call over it has in common.
// Thread-safe.

#ifndef CANON_CLIENT_CONNECTION_H_
#define CANON_CLIENT_CONNECTION_H_

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/credentials.h"
#include "client/replicas.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "proto/transport/address.h"
#include "support/descriptor.h"
#include "support/status_macros.h"

namespace canon {

// How long a call without a timeout keeps trying an overloaded server.
inline constexpr absl::Duration kOverloadPatience = absl::Minutes(1);

class Connection {
 public:
  static absl::StatusOr<std::shared_ptr<Connection>> Open(
      const std::string& address, const Credentials& credentials);

  // Over a socket that is connected already. `server` lives as long as it does.
  static std::shared_ptr<Connection> Over(Descriptor socket,
                                          std::shared_ptr<void> server);

  // A copy whose calls `stop` cancels.
  std::shared_ptr<Connection> Until(std::stop_token stop) const;

  // A copy with a channel of its own, whose calls all go to one replica: number
  // `turn`, counting round from a random one, or the next that can be reached.
  std::shared_ptr<Connection> Pinned(size_t turn) const;

  // Empty for a socket that was connected already.
  const std::vector<Address>& addresses() const {
    return replicas_.addresses();
  }
  // The address as it was given.
  const std::string& text() const { return text_; }
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  // Calls `rpc`, and again while the server says that it is overloaded.
  absl::Status Invoke(
      absl::Duration timeout,
      absl::FunctionRef<grpc::Status(grpc::ClientContext&)> rpc) const;

  // Likewise, for a unary method.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(
      grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                   Response*),
      const Request& request,
      absl::Duration timeout = absl::InfiniteDuration()) const {
    Response response;
    Stub stub(channel_);
    CANON_RETURN_IF_ERROR(Invoke(timeout, [&](grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    }));
    return response;
  }

 private:
  void OpenChannel(size_t turn, bool take_turns);
  absl::Status Explain(const absl::Status& status,
                       absl::Duration timeout) const;

  Replicas replicas_;
  std::string text_;
  Credentials credentials_;  // With a single token.
  bool uses_tls_ = false;
  std::stop_token stop_;
  std::shared_ptr<void> server_;  // Ends after the channel has.
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace canon

#endif  // CANON_CLIENT_CONNECTION_H_
