#include "server/rpc/canon_service.h"

#include <unistd.h>

#include <climits>
#include <random>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/proto_time.h"
#include "base/version.h"
#include "canon/v1/service.grpc.pb.h"
#include "core/provenance/record.pb.h"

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
  limits.set_workers(options.workers);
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

  grpc::Status Canonicalize(ServerContext* call,
                            const v1::CanonicalizeRequest* request,
                            v1::CanonicalizeResponse* response) override {
    return backend_.Reply(response, [&] { return Admit(*call, *request); });
  }

  grpc::Status ListPatterns(ServerContext*,
                            const v1::ListPatternsRequest* request,
                            v1::ListPatternsResponse* response) override {
    return backend_.Reply(
        response, [&] { return backend_.engine.ListPatterns(*request); });
  }

  grpc::Status GetServerInfo(ServerContext*, const v1::GetServerInfoRequest*,
                             v1::GetServerInfoResponse* response) override {
    return backend_.Reply(response, [&] {
      v1::GetServerInfoResponse info = info_;
      info.set_store(backend_.store.Describe());
      return info;
    });
  }

  grpc::Status Stop(ServerContext* call, const v1::StopRequest*,
                    v1::StopResponse*) override {
    if (!IsOnThisMachine(call->peer())) {
      return {grpc::StatusCode::PERMISSION_DENIED,
              "a server can be stopped from its own machine only"};
    }
    backend_.lifetime.End("asked to by a client");
    return grpc::Status::OK;
  }

 private:
  absl::StatusOr<v1::CanonicalizeResponse> Admit(
      const ServerContext& call, const v1::CanonicalizeRequest& request) {
    const size_t bytes = request.input().size();
    if (std::cmp_greater(bytes, backend_.options.max_input_bytes)) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "the input has %d bytes, and the server's --max-input-bytes is %d",
          bytes, backend_.options.max_input_bytes));
    }
    return backend_.OnWorker(call, bytes, [&](const RunControl& control) {
      return RunAndStore(request, control);
    });
  }

  absl::StatusOr<v1::CanonicalizeResponse> RunAndStore(
      const v1::CanonicalizeRequest& request, RunControl control) {
    record::Run run;
    control.record = &run;
    CANON_ASSIGN_OR_RETURN(v1::CanonicalizeResponse response,
                           backend_.engine.Canonicalize(request, control));
    if (response.ByteSizeLong() >= INT_MAX) {
      return absl::ResourceExhaustedError(
          "the result is larger than the 2 GiB that a response can hold");
    }
    if (!run.has_info()) return response;

    run.mutable_info()->set_run_id(NewRunId());
    *run.mutable_info()->mutable_time() = ToProto(absl::Now());
    if (const absl::Status stored = backend_.store.Put(run); stored.ok()) {
      response.set_run_id(run.info().run_id());
    } else {
      response.mutable_trace()->set_not_stored_reason(
          std::string(stored.message()));
    }
    return response;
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
