#include "server/rpc/service.h"

#include <unistd.h>

#include <climits>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "base/grpc_status.h"
#include "base/proto_time.h"
#include "base/status_macros.h"
#include "base/version.h"

namespace canon {
namespace {

template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

// `peer` is gRPC's URI for the caller, such as "ipv4:127.0.0.1:41234".
bool IsOnThisMachine(const std::string& peer) {
  return peer.starts_with("unix:") || peer.starts_with("ipv4:127.") ||
         peer.starts_with("ipv6:%5B::1%5D:");
}

}  // namespace

Service::Service(const ServerOptions& options, const std::string& build_id,
                 Engine& engine, Lifetime& lifetime)
    : options_(options),
      engine_(engine),
      lifetime_(lifetime),
      slots_(options.workers) {
  info_.set_version(kVersion);
  info_.set_mlir_version(Engine::MlirVersion());
  for (const std::string& dialect : engine.Dialects()) {
    info_.add_dialects(dialect);
  }
  info_.set_pid(getpid());
  *info_.mutable_start_time() = ToProto(absl::Now());
  info_.set_build_id(build_id);

  v1::ServerLimits& limits = *info_.mutable_limits();
  limits.set_max_input_bytes(options.max_input_bytes);
  limits.set_workers(options.workers);
  *limits.mutable_default_deadline() = ToProto(options.default_deadline);
  if (options.idle_timeout != absl::InfiniteDuration()) {
    *limits.mutable_idle_timeout() = ToProto(options.idle_timeout);
  }
}

grpc::Status Service::Canonicalize(grpc::ServerContext* context,
                                   const v1::CanonicalizeRequest* request,
                                   v1::CanonicalizeResponse* response) {
  const Lifetime::Activity activity(lifetime_);
  return Reply(Run(*context, *request), response);
}

absl::StatusOr<v1::CanonicalizeResponse> Service::Run(
    const grpc::ServerContext& context,
    const v1::CanonicalizeRequest& request) {
  if (std::cmp_greater(request.input().size(), options_.max_input_bytes)) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "the input has %d bytes, and the server's --max-input-bytes is %d",
        request.input().size(), options_.max_input_bytes));
  }

  // gRPC cancels a call when its own deadline passes.
  const absl::Time deadline =
      context.deadline() == std::chrono::system_clock::time_point::max()
          ? absl::Now() + options_.default_deadline
          : absl::InfiniteFuture();
  RunControl control;
  control.interruption = [&] {
    if (context.IsCancelled()) return absl::CancelledError();
    if (absl::Now() < deadline) return absl::OkStatus();
    return absl::DeadlineExceededError(
        "no result within the server's --default-deadline of " +
        absl::FormatDuration(options_.default_deadline));
  };

  CANON_RETURN_IF_ERROR(slots_.Acquire(control.interruption));
  const absl::Cleanup release = [this] { slots_.Release(); };
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeResponse response,
                         engine_.Canonicalize(request, control));
  if (response.ByteSizeLong() >= INT_MAX) {
    return absl::ResourceExhaustedError(
        "the result is larger than the 2 GiB that a response can hold");
  }
  return response;
}

grpc::Status Service::ListPatterns(grpc::ServerContext*,
                                   const v1::ListPatternsRequest* request,
                                   v1::ListPatternsResponse* response) {
  const Lifetime::Activity activity(lifetime_);
  return Reply(engine_.ListPatterns(*request), response);
}

grpc::Status Service::GetServerInfo(grpc::ServerContext*,
                                    const v1::GetServerInfoRequest*,
                                    v1::GetServerInfoResponse* response) {
  const Lifetime::Activity activity(lifetime_);
  *response = info_;
  return grpc::Status::OK;
}

grpc::Status Service::Stop(grpc::ServerContext* context, const v1::StopRequest*,
                           v1::StopResponse*) {
  if (!IsOnThisMachine(context->peer())) {
    return {grpc::StatusCode::PERMISSION_DENIED,
            "a server can be stopped from its own machine only"};
  }
  lifetime_.End("asked to by a client");
  return grpc::Status::OK;
}

}  // namespace canon
