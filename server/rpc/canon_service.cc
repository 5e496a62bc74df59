#include "server/rpc/canon_service.h"

#include <unistd.h>

#include "canon/v1/service.grpc.pb.h"
#include "core/ir/utf8.h"
#include "core/passes/flags.h"
#include "core/passes/passes.h"
#include "proto/messages/proto_time.h"
#include "proto/transport/version.h"
#include "server/rpc/answer.h"
#include "server/rpc/batch_stream.h"
#include "server/rpc/call.h"
#include "server/runtime/loaded_code.h"

namespace canon {
namespace {

using ::grpc::ServerContext;

// `peer` is gRPC's URI for the caller, such as "ipv4:127.0.0.1:41234". Only the
// server's own user can reach its Unix sockets. A loopback address proves
// nothing, since behind a proxy or a mesh's sidecar every caller has one.
bool MayStop(const std::string& peer, const ServerOptions& options) {
  const bool is_loopback =
      peer.starts_with("ipv4:127.") || peer.starts_with("ipv6:%5B::1%5D:");
  return peer.starts_with("unix:") || peer.starts_with("fd:") ||
         (is_loopback && options.allow_loopback_stop);
}

v1::GetServerInfoResponse DescribeServer(const Backend& backend,
                                         const std::string& build_id) {
  v1::GetServerInfoResponse info;
  info.set_version(kVersion);
  info.set_mlir_version(CompilerInstance::MlirVersion());
  for (const std::string& dialect : backend.compiler.Dialects()) {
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
    return Call::Reply(backend_, context, response, [&](Call& call) {
      return AnswerRequest(backend_, call, *request);
    });
  }

  grpc::Status CanonicalizeBatch(ServerContext* context,
                                 BatchStream* stream) override {
    return ServeBatch(backend_, *context, *stream);
  }

  grpc::Status ListPatterns(ServerContext* context,
                            const v1::ListPatternsRequest* request,
                            v1::ListPatternsResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call&) {
      return backend_.compiler.catalog().List(*request);
    });
  }

  grpc::Status ListPasses(ServerContext* context,
                          const v1::ListPassesRequest* request,
                          v1::ListPassesResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call&) { return canon::ListPasses(*request); });
  }

  grpc::Status DescribeFlags(ServerContext* context,
                             const v1::DescribeFlagsRequest* request,
                             v1::DescribeFlagsResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call&) { return canon::DescribeFlags(*request); });
  }

  grpc::Status GetServerInfo(ServerContext* context,
                             const v1::GetServerInfoRequest*,
                             v1::GetServerInfoResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call&) {
      v1::GetServerInfoResponse info = info_;
      // No program has this id, so a client replaces its per-user server.
      if (libraries_.HaveChanged())
        info.mutable_build_id()->append("-outdated");
      info.set_store(ToUtf8(backend_.store.Describe()));
      if (backend_.workers != nullptr) {
        for (const pid_t pid : backend_.workers->Pids())
          info.add_worker_pids(pid);
      }
      if (backend_.options.use_cache) {
        *info.mutable_cache() = backend_.cache.Stats();
      }
      return info;
    });
  }

  grpc::Status Stop(ServerContext* context, const v1::StopRequest*,
                    v1::StopResponse*) override {
    return Call::Serve(backend_, *context, *v1::StopResponse::descriptor(),
                       [&](Call&) {
                         if (!MayStop(context->peer(), backend_.options)) {
                           return absl::PermissionDeniedError(
                               "a server can be stopped over a Unix socket "
                               "only, or over loopback if it has "
                               "--allow-loopback-stop; else send it SIGTERM");
                         }
                         backend_.lifetime.End("asked to by a client");
                         return absl::OkStatus();
                       });
  }

 private:
  const Backend& backend_;
  const v1::GetServerInfoResponse info_;
  const LibraryFiles libraries_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCanonService(const Backend& backend,
                                                const std::string& build_id) {
  return std::make_unique<CanonService>(backend, build_id);
}

}  // namespace canon
