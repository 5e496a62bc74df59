// What every call goes through: authentication, its deadline, its line in the
// log and its count in the metrics. It is not thread-safe.

#ifndef CANON_SERVER_RPC_CALL_H_
#define CANON_SERVER_RPC_CALL_H_

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "grpcpp/server_context.h"
#include "server/rpc/backend.h"
#include "server/runtime/log.h"
#include "support/status_macros.h"

namespace canon {

class Call {
 public:
  struct Terms {
    std::string rpc;
    // An item of a stream has this much time from StartWork on. The stream's
    // deadline holds too.
    absl::Duration timeout = absl::InfiniteDuration();
    std::function<bool()> is_cancelled;
  };

  // Runs `handler`, if the caller may call and the server is not draining.
  static absl::Status Run(const Backend& backend,
                          const grpc::ServerContext& context,
                          const Terms& terms,
                          absl::FunctionRef<absl::Status(Call&)> handler);

  // Does the same for a whole RPC, whose name it takes from the type of its
  // `response`.
  static grpc::Status Serve(const Backend& backend,
                            grpc::ServerContext& context,
                            const google::protobuf::Descriptor& response,
                            absl::FunctionRef<absl::Status(Call&)> handler);

  // Does the same for a handler that returns a StatusOr of the response.
  template <typename Response, typename Handler>
  static grpc::Status Reply(const Backend& backend,
                            grpc::ServerContext* context, Response* response,
                            Handler handler) {
    return Serve(backend, *context, *Response::descriptor(),
                 [&](Call& call) -> absl::Status {
                   absl::StatusOr<Response> result = handler(call);
                   if (result.ok()) response->Swap(&*result);
                   return result.status();
                 });
  }

  // The interruption fails once the call is cancelled or out of time.
  const Interruption& interruption() const { return interruption_; }

  // Says that the wait for a worker is over. A batch's items wait for one
  // another, and that must not use up their time.
  void StartWork() { deadline_ = std::min(deadline_, absl::Now() + timeout_); }

  // Says that a stream has sent a piece. The server's default deadline then
  // starts anew, since a long document may take any time to read.
  void NoteProgress() {
    deadline_ = std::max(deadline_, absl::Now() + renewal_);
  }

  // Sets what the log and the metrics say unless the call fails. The default is
  // "ok".
  void set_outcome(std::string outcome) { outcome_ = std::move(outcome); }

  // These fields go into the call's line in the log.
  LogFields& fields() { return fields_; }

 private:
  void SetDeadline(const grpc::ServerContext& context, const Terms& terms,
                   absl::Duration default_deadline);

  absl::Duration timeout_;
  absl::Duration renewal_;
  absl::Time deadline_;
  Interruption interruption_;
  std::string outcome_ = "ok";
  LogFields fields_;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_CALL_H_
