#include "client/connection.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/grpc_status.h"
#include "base/refusals.h"
#include "base/secrets.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/create_channel_posix.h"
#include "grpcpp/security/credentials.h"

namespace canon {
namespace {

constexpr absl::Duration kLongestBackOff = absl::Seconds(2);

// How soon a silent server is asked for a sign of life during a call.
constexpr int kKeepaliveMilliseconds = 20'000;

// How long the server asks the caller to wait, if it invites another try.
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

}  // namespace

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(
    const std::string& address, const Credentials& credentials) {
  auto connection = std::make_shared<Connection>();
  CANON_ASSIGN_OR_RETURN(connection->address_, Address::Parse(address));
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
    connection->token_ = tokens.front();
    if (!tls && !connection->address_.IsOnThisMachine() &&
        !credentials.allow_insecure) {
      return absl::InvalidArgumentError(
          "the token would travel to " + address +
          " unencrypted; pass --tls, or --allow-insecure if that is intended");
    }
  }

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A build's http_proxy is meant for its downloads.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A new Client must not inherit the back-off of one whose server had died.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (!credentials.server_name.empty()) {
    arguments.SetSslTargetNameOverride(credentials.server_name);
  }
  connection->channel_ = grpc::CreateCustomChannel(
      connection->address_.ToGrpcTarget(),
      tls ? grpc::SslCredentials({.pem_root_certs = credentials.authority,
                                  .pem_private_key = credentials.key,
                                  .pem_cert_chain = credentials.certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
  return connection;
}

std::shared_ptr<Connection> Connection::Over(Descriptor socket,
                                             std::shared_ptr<void> server) {
  auto connection = std::make_shared<Connection>();
  connection->text_ = "--local";
  connection->server_ = std::move(server);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  connection->channel_ = grpc::CreateCustomInsecureChannelFromFd(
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
  const absl::Time start = absl::Now();
  const absl::Time last_try =
      start +
      (timeout == absl::InfiniteDuration() ? kOverloadPatience : timeout);
  for (absl::Duration back_off;;) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(start + timeout));
    if (!token_.empty()) {
      context.AddMetadata(kAuthorizationKey, kBearerPrefix + token_);
    }
    const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
    absl::Status status = FromGrpc(rpc(context));
    const std::optional<absl::Duration> pushback =
        absl::IsResourceExhausted(status) ? PushbackOf(context) : std::nullopt;
    if (!pushback) return Explain(status, timeout);

    back_off = std::max(*pushback, std::min(2 * back_off, kLongestBackOff));
    // Clients that were refused together must not return together.
    const absl::Duration wait =
        back_off * absl::Uniform(absl::BitGen(), 1.0, 1.5);
    if (absl::Now() + wait + *pushback >= last_try) return status;
    absl::SleepFor(wait);
  }
}

absl::Status Connection::Explain(const absl::Status& status,
                                 absl::Duration timeout) const {
  const std::string silence = "no answer from the server at " + text_;
  if (absl::IsUnavailable(status)) {
    // A server that dislikes the handshake just hangs up.
    const bool hung_up =
        absl::StrContains(status.message(), "failed to connect") &&
        !absl::StrContains(status.message(), "refused") &&
        !absl::StrContains(status.message(), "No such file");
    const char* hint =
        uses_tls_ ? "; check that it uses TLS, that --tls-ca vouches for it, "
                    "and whether it needs another --tls-cert"
                  : "; if it uses TLS, pass --tls or --tls-ca";
    return absl::UnavailableError(
        absl::StrCat(silence, ": ", status.message(), hung_up ? hint : ""));
  }
  if (absl::IsUnauthenticated(status) && token_.empty()) {
    return absl::UnauthenticatedError(absl::StrCat(
        status.message(), "; pass --token-file, or set CANON_TOKEN"));
  }
  if (absl::IsDeadlineExceeded(status) && timeout != absl::InfiniteDuration()) {
    return absl::DeadlineExceededError(
        absl::StrCat(silence, " within ", absl::FormatDuration(timeout)));
  }
  return status;
}

}  // namespace canon
