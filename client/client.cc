#include "client/client.h"

#include <utility>

#include "absl/time/clock.h"
#include "canon/v1/service.grpc.pb.h"
#include "canon/v1/trace_service.grpc.pb.h"
#include "client/connection.h"
#include "client/utf8.h"
#include "proto/transport/address.h"
#include "proto/transport/refusals.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// This is the timeout of the calls that a healthy server answers at once.
constexpr absl::Duration kQueryTimeout = absl::Seconds(30);

// Past this size it pays to ask for the server's limit before sending.
constexpr size_t kLargeInputBytes = size_t{1} << 20;

}  // namespace

Client::Client(std::shared_ptr<Connection> connection)
    : connection_(std::move(connection)) {}

absl::StatusOr<Client> Client::Connect(const std::string& address) {
  return Connect(address, Credentials());
}

absl::StatusOr<Client> Client::Connect(const std::string& address,
                                       const Credentials& credentials) {
  CANON_ASSIGN_OR_RETURN(std::shared_ptr<Connection> connection,
                         Connection::Open(address, credentials));
  return Client(std::move(connection));
}

const std::string& Client::address() const { return connection_->text(); }

Client Client::Until(std::stop_token stop) const {
  return Client(connection_->Until(std::move(stop)));
}

absl::Status Client::CheckSize(const v1::CanonicalizeRequest& request) const {
  const size_t size = InputSize(request);
  if (size <= kLargeInputBytes) return absl::OkStatus();
  CANON_ASSIGN_OR_RETURN(const v1::GetServerInfoResponse info, GetServerInfo());
  return CheckInputSize(size, info.limits().max_input_bytes());
}

absl::StatusOr<v1::CanonicalizeResponse> Client::Canonicalize(
    const v1::CanonicalizeRequest& request, absl::Duration timeout) const {
  CANON_RETURN_IF_ERROR(CheckSize(request));
  return connection_->Call<v1::CanonService>(
      "Canonicalize", &v1::CanonService::Stub::Canonicalize, request, timeout);
}

absl::StatusOr<v1::ListPatternsResponse> Client::ListPatterns(
    const v1::ListPatternsRequest& request) const {
  return connection_->Call<v1::CanonService>(
      "ListPatterns", &v1::CanonService::Stub::ListPatterns, request,
      kQueryTimeout);
}

absl::StatusOr<v1::ListPassesResponse> Client::ListPasses(
    const v1::ListPassesRequest& request) const {
  return connection_->Call<v1::CanonService>(
      "ListPasses", &v1::CanonService::Stub::ListPasses, request,
      kQueryTimeout);
}

absl::StatusOr<v1::DescribeFlagsResponse> Client::DescribeFlags(
    const v1::DescribeFlagsRequest& request) const {
  return connection_->Call<v1::CanonService>(
      "DescribeFlags", &v1::CanonService::Stub::DescribeFlags, request,
      kQueryTimeout);
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return connection_->Call<v1::CanonService>(
      "GetServerInfo", &v1::CanonService::Stub::GetServerInfo,
      v1::GetServerInfoRequest(), kQueryTimeout);
}

absl::Status Client::Stop() const {
  const std::vector<Address>& addresses = connection_->addresses();
  if (addresses.size() > 1) {
    return absl::InvalidArgumentError(
        "servers are stopped one at a time; name one address");
  }
  CANON_RETURN_IF_ERROR(
      connection_
          ->Call<v1::CanonService>("Stop", &v1::CanonService::Stub::Stop,
                                   v1::StopRequest(), kQueryTimeout)
          .status());
  // Wait for the socket to be free, but not for ever, because another client
  // may start a new server on it at any moment.
  const absl::Time deadline = absl::Now() + absl::Seconds(2);
  while (!addresses.empty() && addresses.front().is_unix() &&
         IsListening(addresses.front().path) && absl::Now() < deadline) {
    absl::SleepFor(absl::Milliseconds(1));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListRunsResponse> Client::ListRuns(
    const v1::ListRunsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "ListRuns", &v1::TraceService::Stub::ListRuns, request);
}

absl::StatusOr<v1::GetRunResponse> Client::GetRun(
    const v1::GetRunRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "GetRun", &v1::TraceService::Stub::GetRun, request);
}

absl::StatusOr<v1::ListStepsResponse> Client::ListSteps(
    const v1::ListStepsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "ListSteps", &v1::TraceService::Stub::ListSteps, request);
}

absl::StatusOr<v1::ListFusionsResponse> Client::ListFusions(
    const v1::ListFusionsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "ListFusions", &v1::TraceService::Stub::ListFusions, request);
}

absl::StatusOr<v1::WhyResponse> Client::Why(
    const v1::WhyRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "Why", &v1::TraceService::Stub::Why, request);
}

absl::StatusOr<v1::FateResponse> Client::Fate(
    const v1::FateRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "Fate", &v1::TraceService::Stub::Fate, request);
}

absl::StatusOr<v1::WhyNotResponse> Client::WhyNot(
    const v1::WhyNotRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "WhyNot", &v1::TraceService::Stub::WhyNot, request);
}

absl::StatusOr<v1::GetPatternStatsResponse> Client::GetPatternStats(
    const v1::GetPatternStatsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "GetPatternStats", &v1::TraceService::Stub::GetPatternStats, request);
}

absl::StatusOr<v1::DiffRunsResponse> Client::DiffRuns(
    const v1::DiffRunsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "DiffRuns", &v1::TraceService::Stub::DiffRuns, request);
}

absl::StatusOr<v1::CompareBuildsResponse> Client::CompareBuilds(
    const v1::CompareBuildsRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "CompareBuilds", &v1::TraceService::Stub::CompareBuilds, request);
}

absl::StatusOr<v1::GetCoverageResponse> Client::GetCoverage(
    const v1::GetCoverageRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "GetCoverage", &v1::TraceService::Stub::GetCoverage, request);
}

absl::StatusOr<v1::GetViewerPartResponse> Client::GetViewerPart(
    const v1::GetViewerPartRequest& request) const {
  return connection_->Call<v1::TraceService>(
      "GetViewerPart", &v1::TraceService::Stub::GetViewerPart, request);
}

absl::StatusOr<std::string> Client::ExportRun(
    const v1::ExportRunRequest& request) const {
  std::string document;
  CANON_RETURN_IF_ERROR(
      ExportRunInPieces(request, [&](absl::string_view piece) {
        document.append(piece.data(), piece.size());
        return true;
      }));
  return document;
}

absl::Status Client::ExportRunInPieces(
    const v1::ExportRunRequest& request,
    absl::FunctionRef<bool(absl::string_view)> write) const {
  CANON_RETURN_IF_ERROR(CheckUtf8(request));
  // The server says that it is overloaded only before the first piece, so a
  // call that is repeated writes nothing twice.
  return connection_->Invoke(
      absl::InfiniteDuration(), [&](grpc::ClientContext& context) {
        v1::TraceService::Stub stub(connection_->channel());
        const auto pieces = stub.ExportRun(&context, request);
        bool is_written = true;
        for (v1::ExportRunResponse piece; is_written && pieces->Read(&piece);)
          is_written = write(piece.data());
        if (!is_written) context.TryCancel();
        const grpc::Status status = pieces->Finish();
        return is_written ? status : grpc::Status::CANCELLED;
      });
}

}  // namespace canon
