// The handlers of TraceService. It is thread-safe.

#ifndef CANON_SERVER_RPC_TRACE_SERVICE_H_
#define CANON_SERVER_RPC_TRACE_SERVICE_H_

#include <memory>

#include "grpcpp/impl/codegen/service_type.h"
#include "server/rpc/backend.h"

namespace canon {

// The service borrows `backend`.
std::unique_ptr<grpc::Service> MakeTraceService(const Backend& backend);

}  // namespace canon

#endif  // CANON_SERVER_RPC_TRACE_SERVICE_H_
