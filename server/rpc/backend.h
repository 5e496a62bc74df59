// What the services share, and their way to the engine. It borrows its members.
// Thread-safe.

#ifndef CANON_SERVER_RPC_BACKEND_H_
#define CANON_SERVER_RPC_BACKEND_H_

#include <cstddef>
#include <functional>
#include <utility>

#include "absl/status/statusor.h"
#include "base/grpc_status.h"
#include "base/status_macros.h"
#include "core/engine.h"
#include "grpcpp/server_context.h"
#include "server/lifetime.h"
#include "server/options.h"
#include "server/rpc/workers.h"
#include "server/store/store.h"

namespace canon {

struct Backend {
  // Returns `work(control)` from a worker, where `control` ends the run when
  // the call is cancelled or out of time. `bytes` is what it holds while it
  // waits.
  template <typename Work>
  auto OnWorker(const grpc::ServerContext& call, size_t bytes, Work work) const
      -> decltype(work(RunControl())) {
    const RunControl control = {.interruption = InterruptionOf(call)};
    decltype(work(control)) result;
    CANON_RETURN_IF_ERROR(workers.Run([&] { result = work(control); }, bytes,
                                      control.interruption));
    return result;
  }

  // Answers a call with `answer()`, during which the server is not idle.
  template <typename Response, typename Answer>
  grpc::Status Reply(Response* response, Answer answer) const {
    const Lifetime::Activity activity(lifetime);
    absl::StatusOr<Response> result = answer();
    if (!result.ok()) return ToGrpc(result.status());
    *response = *std::move(result);
    return grpc::Status::OK;
  }

  std::function<absl::Status()> InterruptionOf(
      const grpc::ServerContext& call) const;

  const ServerOptions& options;
  Engine& engine;
  Workers& workers;
  Store& store;
  Lifetime& lifetime;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_BACKEND_H_
