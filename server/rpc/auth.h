// Decides who may call the server. These functions are thread-safe.

#ifndef CANON_SERVER_RPC_AUTH_H_
#define CANON_SERVER_RPC_AUTH_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/server_interceptor.h"
#include "server/runtime/options.h"

namespace canon {

// Returns credentials for plain text, for TLS, or for TLS that demands a
// client's certificate.
std::shared_ptr<grpc::ServerCredentials> MakeTransportCredentials(
    const ServerCredentials& credentials);

// Passes if there are no `tokens`, or if the call bears one of them.
absl::Status CheckToken(const std::vector<std::string>& tokens,
                        const grpc::ServerContextBase& call);

// Cancels calls of gRPC's reflection service that CheckToken would refuse. Its
// handler is not ours, and an interceptor has no way to answer. It borrows
// `tokens`.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
GuardReflection(const std::vector<std::string>& tokens);

}  // namespace canon

#endif  // CANON_SERVER_RPC_AUTH_H_
