#include "server/rpc/canon_service.h"

#include <unistd.h>

#include <random>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/enum_words.h"
#include "base/proto_time.h"
#include "base/refusals.h"
#include "base/version.h"
#include "canon/v1/service.grpc.pb.h"
#include "server/rpc/call.h"

namespace canon {
namespace {

using ::grpc::ServerContext;

// `peer` is gRPC's URI for the caller, such as "ipv4:127.0.0.1:41234".
bool IsOnThisMachine(const std::string& peer) {
  return peer.starts_with("unix:") || peer.starts_with("ipv4:127.") ||
         peer.starts_with("ipv6:%5B::1%5D:");
}

// Random, so that servers which share a store need not agree on anything.
std::string NewRunId() {
  thread_local std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

v1::GetServerInfoResponse DescribeServer(const Backend& backend,
                                         const std::string& build_id) {
  v1::GetServerInfoResponse info;
  info.set_version(kVersion);
  info.set_mlir_version(Engine::MlirVersion());
  for (const std::string& dialect : backend.engine.Dialects()) {
    info.add_dialects(dialect);
  }
  info.set_pid(getpid());
  *info.mutable_start_time() = ToProto(absl::Now());
  info.set_build_id(build_id);

  const ServerOptions& options = backend.options;
  v1::ServerLimits& limits = *info.mutable_limits();
  limits.set_max_input_bytes(options.max_input_bytes);
  limits.set_max_store_bytes(options.max_store_bytes);
  limits.set_workers(options.queue.working);
  limits.set_max_nesting(options.max_nesting);
  if (options.pool.count > 0) {
    limits.set_max_memory_bytes(options.pool.limits.max_memory_bytes);
  }
  limits.set_max_queue_length(options.queue.max_length);
  limits.set_max_queued_bytes(options.queue.max_bytes);
  *limits.mutable_default_deadline() = ToProto(options.default_deadline);
  if (options.idle_timeout != absl::InfiniteDuration()) {
    *limits.mutable_idle_timeout() = ToProto(options.idle_timeout);
  }
  return info;
}

class CanonService final : public v1::CanonService::Service {
 public:
  CanonService(const Backend& backend, const std::string& build_id)
      : backend_(backend), info_(DescribeServer(backend, build_id)) {}

  grpc::Status Canonicalize(ServerContext* context,
                            const v1::CanonicalizeRequest* request,
                            v1::CanonicalizeResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call& call) { return RunAndStore(call, *request); });
  }

  grpc::Status ListPatterns(ServerContext* context,
                            const v1::ListPatternsRequest* request,
                            v1::ListPatternsResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call&) {
      return backend_.engine.ListPatterns(*request);
    });
  }

  grpc::Status GetServerInfo(ServerContext* context,
                             const v1::GetServerInfoRequest*,
                             v1::GetServerInfoResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call&) {
      v1::GetServerInfoResponse info = info_;
      info.set_store(backend_.store.Describe());
      for (const pid_t pid : backend_.workers.Pids()) info.add_worker_pids(pid);
      return info;
    });
  }

  grpc::Status Stop(ServerContext* context, const v1::StopRequest*,
                    v1::StopResponse*) override {
    return Call::Serve(
        backend_, *context, *v1::StopResponse::descriptor(), [&](Call&) {
          if (!IsOnThisMachine(context->peer())) {
            return absl::PermissionDeniedError(
                "a server can be stopped from its own machine only");
          }
          backend_.lifetime.End("asked to by a client");
          return absl::OkStatus();
        });
  }

 private:
  absl::StatusOr<v1::CanonicalizeResponse> RunAndStore(
      Call& call, const v1::CanonicalizeRequest& request) {
    call.fields() = {{"input", request.input_name()},
                     {"bytes", std::ssize(request.input())}};
    CANON_RETURN_IF_ERROR(CheckInputSize(request.input().size(),
                                         backend_.options.max_input_bytes));
    CANON_RETURN_IF_ERROR(backend_.engine.Check(request));
    CANON_ASSIGN_OR_RETURN(Supervisor::Finished finished,
                           backend_.supervisor.Canonicalize(
                               request, NewRunId(), call.interruption()));
    v1::CanonicalizeResponse& response = finished.response;
    if (finished.run) {
      if (const absl::Status stored = backend_.store.Put(*finished.run);
          stored.ok()) {
        response.set_run_id(finished.run->info.run_id());
      } else {
        response.mutable_trace()->set_not_stored_reason(
            std::string(stored.message()));
      }
    }
    Account(call, response);
    return std::move(response);
  }

  void Account(Call& call, const v1::CanonicalizeResponse& response) {
    const v1::Summary& summary = response.summary();
    const bool recovered =
        response.outcome() == v1::OUTCOME_OK && summary.recoveries() > 0;
    call.set_outcome(recovered ? "recovered" : ToWord(response.outcome()));
    call.fields().insert(call.fields().end(),
                         {{"steps", summary.steps()},
                          {"recoveries", summary.recoveries()},
                          {"run", response.run_id()}});
    for (const v1::Recovery& recovery : response.recoveries()) {
      backend_.metrics.CountRecovery(ToWord(recovery.cause()));
    }
  }

  const Backend& backend_;
  const v1::GetServerInfoResponse info_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCanonService(const Backend& backend,
                                                const std::string& build_id) {
  return std::make_unique<CanonService>(backend, build_id);
}

}  // namespace canon
