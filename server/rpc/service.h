// The handlers of CanonService. Borrows its arguments. Thread-safe.

#ifndef CANON_SERVER_RPC_SERVICE_H_
#define CANON_SERVER_RPC_SERVICE_H_

#include <string>

#include "absl/status/statusor.h"
#include "canon/v1/service.grpc.pb.h"
#include "core/engine.h"
#include "server/lifetime.h"
#include "server/options.h"
#include "server/rpc/slots.h"

namespace canon {

class Service final : public v1::CanonService::Service {
 public:
  Service(const ServerOptions& options, const std::string& build_id,
          Engine& engine, Lifetime& lifetime);

  grpc::Status Canonicalize(grpc::ServerContext* context,
                            const v1::CanonicalizeRequest* request,
                            v1::CanonicalizeResponse* response) override;
  grpc::Status ListPatterns(grpc::ServerContext* context,
                            const v1::ListPatternsRequest* request,
                            v1::ListPatternsResponse* response) override;
  grpc::Status GetServerInfo(grpc::ServerContext* context,
                             const v1::GetServerInfoRequest* request,
                             v1::GetServerInfoResponse* response) override;
  grpc::Status Stop(grpc::ServerContext* context,
                    const v1::StopRequest* request,
                    v1::StopResponse* response) override;

 private:
  absl::StatusOr<v1::CanonicalizeResponse> Run(
      const grpc::ServerContext& context,
      const v1::CanonicalizeRequest& request);

  const ServerOptions& options_;
  Engine& engine_;
  Lifetime& lifetime_;
  Slots slots_;
  v1::GetServerInfoResponse info_;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_SERVICE_H_
