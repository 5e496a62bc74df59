#include "server/rpc/auth.h"

#include <algorithm>
#include <string_view>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"
#include "proto/transport/secrets.h"

namespace canon {
namespace {

using ::grpc::experimental::InterceptionHookPoints;
using ::grpc::experimental::Interceptor;
using ::grpc::experimental::InterceptorBatchMethods;
using ::grpc::experimental::ServerRpcInfo;

// Tokens are compared by digest, so that the time it takes says nothing about
// them.
auto Digest(llvm::StringRef token) {
  return llvm::SHA256::hash(llvm::arrayRefFromStringRef(token));
}

class ReflectionGuard final : public Interceptor {
 public:
  ReflectionGuard(const std::vector<std::string>& tokens,
                  grpc::ServerContextBase& call)
      : tokens_(tokens), call_(call) {}

  void Intercept(InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            InterceptionHookPoints::POST_RECV_INITIAL_METADATA) &&
        !CheckToken(tokens_, call_).ok()) {
      call_.TryCancel();
    }
    batch->Proceed();
  }

 private:
  const std::vector<std::string>& tokens_;
  grpc::ServerContextBase& call_;
};

class ReflectionGuards final
    : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionGuards(const std::vector<std::string>& tokens)
      : tokens_(tokens) {}

  Interceptor* CreateServerInterceptor(ServerRpcInfo* rpc) override {
    return llvm::StringRef(rpc->method()).starts_with("/grpc.reflection.")
               ? new ReflectionGuard(tokens_, *rpc->server_context())
               : nullptr;
  }

 private:
  const std::vector<std::string>& tokens_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> MakeTransportCredentials(
    const ServerCredentials& credentials) {
  if (credentials.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      credentials.client_authority.empty()
          ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
          : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = credentials.client_authority;
  tls.pem_key_cert_pairs = {{credentials.key, credentials.certificate}};
  return grpc::SslServerCredentials(tls);
}

absl::Status CheckToken(const std::vector<std::string>& tokens,
                        const grpc::ServerContextBase& call) {
  if (tokens.empty()) return absl::OkStatus();
  const auto header = call.client_metadata().find(kAuthorizationKey);
  if (header == call.client_metadata().end()) {
    return absl::UnauthenticatedError("the server asks for a bearer token");
  }
  llvm::StringRef offered(header->second.data(), header->second.size());
  const bool is_known =
      offered.consume_front_insensitive(kBearerPrefix) &&
      std::ranges::any_of(tokens, [&, digest = Digest(offered.trim())](
                                      const std::string& token) {
        return Digest(token) == digest;
      });
  return is_known ? absl::OkStatus()
                  : absl::UnauthenticatedError(
                        "the server does not accept this bearer token");
}

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
GuardReflection(const std::vector<std::string>& tokens) {
  return std::make_unique<ReflectionGuards>(tokens);
}

}  // namespace canon
