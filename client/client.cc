#include "client/client.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/address.h"
#include "base/grpc_status.h"
#include "base/status_macros.h"
#include "canon/v1/service.grpc.pb.h"
#include "canon/v1/trace_service.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

namespace canon {
namespace {

// For calls that a healthy server answers at once.
constexpr absl::Duration kQueryTimeout = absl::Seconds(30);

// Past this size it pays to ask for the server's limit before sending.
constexpr size_t kLargeInputBytes = size_t{1} << 20;

}  // namespace

struct Client::Connection {
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(
      grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                   Response*),
      const Request& request,
      absl::Duration timeout = absl::InfiniteDuration()) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
    Response response;
    Stub stub(channel);
    CANON_RETURN_IF_ERROR(
        Explain((stub.*method)(&context, request, &response), timeout));
    return response;
  }

  absl::Status Explain(const grpc::Status& result,
                       absl::Duration timeout) const {
    absl::Status status = FromGrpc(result);
    if (absl::IsUnavailable(status)) {
      return absl::UnavailableError(absl::StrCat(
          "no answer from the server at ", text, ": ", status.message()));
    }
    if (absl::IsDeadlineExceeded(status) &&
        timeout != absl::InfiniteDuration()) {
      return absl::DeadlineExceededError(
          absl::StrCat("no answer from the server at ", text, " within ",
                       absl::FormatDuration(timeout)));
    }
    return status;
  }

  Address address;
  std::string text;
  std::shared_ptr<grpc::Channel> channel;
};

Client::Client(std::shared_ptr<Connection> connection)
    : connection_(std::move(connection)) {}

absl::StatusOr<Client> Client::Connect(const std::string& address) {
  CANON_ASSIGN_OR_RETURN(const Address parsed, Address::Parse(address));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A build's http_proxy is meant for its downloads.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A new Client must not inherit the back-off of one whose server had died.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return Client(std::make_shared<Connection>(Connection{
      .address = parsed,
      .text = address,
      .channel = grpc::CreateCustomChannel(
          parsed.ToGrpcTarget(), grpc::InsecureChannelCredentials(), arguments),
  }));
}

const std::string& Client::address() const { return connection_->text; }

absl::StatusOr<v1::CanonicalizeResponse> Client::Canonicalize(
    const v1::CanonicalizeRequest& request, absl::Duration timeout) const {
  if (const size_t size = request.input().size(); size > kLargeInputBytes) {
    CANON_ASSIGN_OR_RETURN(const v1::GetServerInfoResponse info,
                           GetServerInfo());
    if (std::cmp_greater(size, info.limits().max_input_bytes())) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "the input has %d bytes, and the server's --max-input-bytes is %d",
          size, info.limits().max_input_bytes()));
    }
  }
  return connection_->Call(&v1::CanonService::Stub::Canonicalize, request,
                           timeout);
}

absl::StatusOr<v1::ListPatternsResponse> Client::ListPatterns(
    const v1::ListPatternsRequest& request) const {
  return connection_->Call(&v1::CanonService::Stub::ListPatterns, request,
                           kQueryTimeout);
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return connection_->Call(&v1::CanonService::Stub::GetServerInfo,
                           v1::GetServerInfoRequest(), kQueryTimeout);
}

absl::Status Client::Stop() const {
  CANON_RETURN_IF_ERROR(connection_
                            ->Call(&v1::CanonService::Stub::Stop,
                                   v1::StopRequest(), kQueryTimeout)
                            .status());
  // Bounded, because another client may start a successor at any moment.
  const absl::Time patience = absl::Now() + absl::Seconds(2);
  while (connection_->address.is_unix() &&
         IsListening(connection_->address.path) && absl::Now() < patience) {
    absl::SleepFor(absl::Milliseconds(1));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListRunsResponse> Client::ListRuns(
    const v1::ListRunsRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::ListRuns, request);
}

absl::StatusOr<v1::GetRunResponse> Client::GetRun(
    const v1::GetRunRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::GetRun, request);
}

absl::StatusOr<v1::ListStepsResponse> Client::ListSteps(
    const v1::ListStepsRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::ListSteps, request);
}

absl::StatusOr<v1::ListFusionsResponse> Client::ListFusions(
    const v1::ListFusionsRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::ListFusions, request);
}

absl::StatusOr<v1::WhyResponse> Client::Why(
    const v1::WhyRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::Why, request);
}

absl::StatusOr<v1::FateResponse> Client::Fate(
    const v1::FateRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::Fate, request);
}

absl::StatusOr<v1::GetPatternStatsResponse> Client::GetPatternStats(
    const v1::GetPatternStatsRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::GetPatternStats, request);
}

absl::StatusOr<v1::DiffRunsResponse> Client::DiffRuns(
    const v1::DiffRunsRequest& request) const {
  return connection_->Call(&v1::TraceService::Stub::DiffRuns, request);
}

absl::StatusOr<std::string> Client::ExportRun(
    const v1::ExportRunRequest& request) const {
  grpc::ClientContext context;
  v1::TraceService::Stub stub(connection_->channel);
  const auto pieces = stub.ExportRun(&context, request);
  std::string document;
  for (v1::ExportRunResponse piece; pieces->Read(&piece);)
    document += piece.data();
  CANON_RETURN_IF_ERROR(
      connection_->Explain(pieces->Finish(), absl::InfiniteDuration()));
  return document;
}

}  // namespace canon
