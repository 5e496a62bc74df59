#include "client/connection.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/back_off.h"
#include "grpc/grpc.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/create_channel_posix.h"
#include "grpcpp/security/credentials.h"
#include "proto/transport/grpc_status.h"
#include "proto/transport/refusals.h"
#include "proto/transport/secrets.h"

namespace canon {
namespace {

constexpr absl::Duration kLongestBackOff = absl::Seconds(2);

// During a call, the client pings a server that has been silent for this long.
constexpr int kKeepaliveMilliseconds = 20'000;
// A replica that accepts no connection within this time is passed over.
constexpr int kReplicaConnectMilliseconds = 5'000;

// Returns how long the server asks the caller to wait, if it invites a retry.
std::optional<absl::Duration> PushbackOf(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find(kPushbackKey);
  uint32_t milliseconds = 0;
  if (found == trailers.end() ||
      !absl::SimpleAtoi({found->second.data(), found->second.size()},
                        &milliseconds)) {
    return std::nullopt;
  }
  return absl::Milliseconds(milliseconds);
}

// Recognizes a call that a proxy ended because its replica died. gRPC has no
// code for that, so its messages are the only evidence.
bool WasCutOff(const absl::Status& status) {
  constexpr std::array kMessages = {"No status received", "Stream removed",
                                    "Received RST_STREAM"};
  return (absl::IsUnknown(status) || absl::IsInternal(status)) &&
         std::ranges::any_of(kMessages, [&](const char* message) {
           return absl::StartsWith(status.message(), message);
         });
}

// There is no matching grpc_shutdown, because gRPC is slow to end its threads
// and the exit ends them anyway.
void StartGrpc() {
  static absl::once_flag once;
  absl::call_once(once, grpc_init);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(
    const std::string& address, const Credentials& credentials) {
  auto connection = std::make_shared<Connection>();
  CANON_ASSIGN_OR_RETURN(connection->replicas_, Replicas::Find(address));
  connection->credentials_ = credentials;
  connection->text_ = address;
  if (credentials.certificate.empty() != credentials.key.empty()) {
    return absl::InvalidArgumentError(
        "a client certificate (--tls-cert) and its key (--tls-key) go "
        "together");
  }
  const bool tls = connection->uses_tls_ =
      credentials.tls || !credentials.authority.empty() ||
      !credentials.server_name.empty() || !credentials.certificate.empty();
  if (!credentials.token.empty()) {
    CANON_ASSIGN_OR_RETURN(const auto tokens,
                           ParseTokens(credentials.token, "the token"));
    connection->credentials_.token = tokens.front();
    if (!tls &&
        !std::ranges::all_of(connection->addresses(),
                             &Address::IsOnThisMachine) &&
        !credentials.allow_insecure) {
      return absl::InvalidArgumentError(
          "the token would travel to " + address +
          " unencrypted; pass --tls, or --allow-insecure if that is intended");
    }
  }
  return connection;
}

const std::shared_ptr<grpc::Channel>& Connection::channel() const {
  absl::call_once(channel_->once, [this] {
    if (channel_->channel == nullptr) channel_->channel = MakeChannel();
  });
  return channel_->channel;
}

std::shared_ptr<grpc::Channel> Connection::MakeChannel() const {
  StartGrpc();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A build's http_proxy is meant for its downloads.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A new Client must not inherit the back-off of one whose server had died.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (const std::string config =
          replicas_.GrpcConfig(/*round_robin=*/!pinned_replica_);
      !config.empty()) {
    arguments.SetServiceConfigJSON(config);
    // gRPC does not retry a request that is larger than this buffer.
    arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, INT_MAX);
  }
  size_t first_replica = pinned_replica_.value_or(0);
  std::string server_name = credentials_.server_name;
  if (addresses().size() > 1) {
    // Without a random offset, every short-lived client would go to the first
    // replica.
    static const auto offset = absl::Uniform<uint32_t>(absl::BitGen());
    first_replica += offset;
    // Despite its name, this argument also limits how long connecting may take.
    arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
                     kReplicaConnectMilliseconds);
    // gRPC is given only numeric addresses, and would take the whole list for
    // the server's name.
    const Address& first = addresses().front();
    const std::string host = first.is_unix() ? "localhost" : first.host;
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY,
                        server_name.empty() ? host : server_name);
    if (server_name.empty() && uses_tls_) server_name = host;
  }
  if (!server_name.empty()) arguments.SetSslTargetNameOverride(server_name);
  return grpc::CreateCustomChannel(
      replicas_.ToGrpcTarget(first_replica),
      uses_tls_
          ? grpc::SslCredentials({.pem_root_certs = credentials_.authority,
                                  .pem_private_key = credentials_.key,
                                  .pem_cert_chain = credentials_.certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

std::shared_ptr<Connection> Connection::PinnedTo(size_t replica) const {
  auto copy = std::make_shared<Connection>(*this);
  if (addresses().size() > 1) {
    copy->pinned_replica_ = replica;
    copy->channel_ = std::make_shared<LazyChannel>();
  }
  return copy;
}

std::shared_ptr<Connection> Connection::FromSocket(
    Descriptor socket, std::shared_ptr<void> server) {
  auto connection = std::make_shared<Connection>();
  connection->text_ = "--local";
  connection->server_ = std::move(server);
  StartGrpc();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  connection->channel_->channel = grpc::CreateCustomInsecureChannelFromFd(
      "local", socket.Release(), arguments);
  return connection;
}

std::shared_ptr<Connection> Connection::Until(std::stop_token stop) const {
  auto copy = std::make_shared<Connection>(*this);
  copy->stop_ = std::move(stop);
  return copy;
}

absl::Status Connection::Invoke(
    absl::Duration timeout,
    absl::FunctionRef<grpc::Status(grpc::ClientContext&)> rpc) const {
  StartGrpc();
  return Retry(timeout, [&](absl::Time deadline) -> CallResult {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(deadline));
    if (!credentials_.token.empty()) {
      context.AddMetadata(kAuthorizationKey,
                          kBearerPrefix + credentials_.token);
    }
    const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
    const absl::Status status = FromGrpc(rpc(context));
    return {status, absl::IsResourceExhausted(status) ? PushbackOf(context)
                                                      : std::nullopt};
  });
}

bool Connection::IsPlainUnixSocket() const {
  return addresses().size() == 1 && addresses().front().is_unix() &&
         !uses_tls_ && credentials_.token.empty();
}

absl::StatusOr<std::unique_ptr<Http2Socket>> Connection::TakeSocket() const {
  {
    const absl::MutexLock lock(&idle_->mutex);
    for (auto& sockets = idle_->sockets; !sockets.empty();) {
      std::unique_ptr<Http2Socket> socket = std::move(sockets.back());
      sockets.pop_back();
      if (socket->IsUsable()) return socket;
    }
  }
  Descriptor socket = ConnectToUnixSocket(addresses().front().path);
  if (socket.is_open())
    return std::make_unique<Http2Socket>(
        std::move(socket), absl::Milliseconds(kKeepaliveMilliseconds));
  return absl::UnavailableError(
      absl::StrCat("failed to connect: ", std::strerror(errno)));
}

absl::Status Connection::CallOverSocket(
    const std::string& method, const google::protobuf::MessageLite& request,
    google::protobuf::MessageLite& response, absl::Duration timeout) const {
  return Retry(timeout, [&](absl::Time deadline) -> CallResult {
    absl::StatusOr<std::unique_ptr<Http2Socket>> socket = TakeSocket();
    if (!socket.ok()) return {socket.status()};
    CallResult result =
        (*socket)->Make({method, request, response, deadline, stop_});
    if (result.status.ok()) {
      const absl::MutexLock lock(&idle_->mutex);
      idle_->sockets.push_back(*std::move(socket));
    }
    return result;
  });
}

absl::Status Connection::Retry(
    absl::Duration timeout,
    absl::FunctionRef<CallResult(absl::Time deadline)> attempt) const {
  const absl::Time start = absl::Now();
  const absl::Time give_up_time =
      start +
      (timeout == absl::InfiniteDuration() ? kOverloadTimeout : timeout);
  for (BackOff back_off(kLongestBackOff);;) {
    const auto [status, pushback] = attempt(start + timeout);
    if (!pushback || !absl::IsResourceExhausted(status))
      return Explain(status, timeout);

    const absl::Duration wait = back_off.Next(*pushback);
    if (absl::Now() + wait + *pushback >= give_up_time) return status;
    absl::SleepFor(wait);
  }
}

absl::Status Connection::Explain(const absl::Status& status,
                                 absl::Duration timeout) const {
  const std::string no_answer = "no answer from the server at " + text_;
  if (absl::IsUnavailable(status) || WasCutOff(status)) {
    // A server that rejects the TLS handshake just closes the connection, so
    // the best we can give is a hint.
    const bool hung_up =
        absl::StrContains(status.message(), "failed to connect") &&
        !absl::StrContains(status.message(), "refused") &&
        !absl::StrContains(status.message(), "No such file");
    const char* hint =
        uses_tls_ ? "; check that it uses TLS, that --tls-ca vouches for it, "
                    "and whether it needs another --tls-cert"
                  : "; if it uses TLS, pass --tls or --tls-ca";
    return absl::UnavailableError(
        absl::StrCat(no_answer, ": ", status.message(), hung_up ? hint : ""));
  }
  if (absl::IsUnauthenticated(status) && credentials_.token.empty()) {
    return absl::UnauthenticatedError(absl::StrCat(
        status.message(), "; pass --token-file, or set CANON_TOKEN"));
  }
  if (absl::IsDeadlineExceeded(status) && timeout != absl::InfiniteDuration()) {
    return absl::DeadlineExceededError(
        absl::StrCat(no_answer, " within ", absl::FormatDuration(timeout)));
  }
  return status;
}

}  // namespace canon
