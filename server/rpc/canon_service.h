// The handlers of CanonService. It is thread-safe.

#ifndef CANON_SERVER_RPC_CANON_SERVICE_H_
#define CANON_SERVER_RPC_CANON_SERVICE_H_

#include <memory>
#include <string>

#include "grpcpp/impl/codegen/service_type.h"
#include "server/rpc/backend.h"

namespace canon {

// The service borrows `backend`.
std::unique_ptr<grpc::Service> MakeCanonService(const Backend& backend,
                                                const std::string& build_id);

}  // namespace canon

#endif  // CANON_SERVER_RPC_CANON_SERVICE_H_
