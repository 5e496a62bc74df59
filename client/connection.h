// The channel under a Client, and what every call over it has in common.
// Thread-safe.

#ifndef CANON_CLIENT_CONNECTION_H_
#define CANON_CLIENT_CONNECTION_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/address.h"
#include "base/status_macros.h"
#include "client/credentials.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"

namespace canon {

class Connection {
 public:
  static absl::StatusOr<std::shared_ptr<Connection>> Open(
      const std::string& address, const Credentials& credentials);

  const Address& address() const { return address_; }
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
  absl::Status Explain(const absl::Status& status,
                       absl::Duration timeout) const;

  Address address_;
  std::string text_;
  std::string token_;
  bool uses_tls_ = false;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace canon

#endif  // CANON_CLIENT_CONNECTION_H_
