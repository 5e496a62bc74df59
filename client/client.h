// A connection to a canond server. It links no MLIR.
//
//   absl::StatusOr<canon::Client> client = canon::Client::Connect("unix:PATH");
//   canon::v1::CanonicalizeRequest request;
//   request.set_input(text);
//   auto response = client->Canonicalize(request);
//
// Thread-safe. Copies share the connection. A call fails with UNAVAILABLE when
// the server cannot be reached, with INVALID_ARGUMENT when a string field of
// the request is not UTF-8, and otherwise as the protos say. While the server
// is overloaded, a call backs off and tries again until its timeout, or for a
// minute if it has none.

#ifndef CANON_CLIENT_CLIENT_H_
#define CANON_CLIENT_CLIENT_H_

#include <memory>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "canon/v1/service.pb.h"
#include "canon/v1/trace_service.pb.h"
#include "client/credentials.h"

namespace canon {

class Connection;

class Client {
 public:
  // `address` is unix:PATH or HOST:PORT, or a comma-separated list of one kind.
  // With a list, calls go to the healthy servers in turn, and a call whose
  // server is lost goes to another. The first call opens the connection.
  static absl::StatusOr<Client> Connect(const std::string& address);
  static absl::StatusOr<Client> Connect(const std::string& address,
                                        const Credentials& credentials);

  explicit Client(std::shared_ptr<Connection> connection);

  const std::string& address() const;

  // Returns a copy whose calls fail with CANCELLED once `stop` is requested.
  Client Until(std::stop_token stop) const;

  // Fails with RESOURCE_EXHAUSTED if the input is over 1 MiB and over the
  // server's limit. Canonicalize checks this first, to avoid a useless upload.
  absl::Status CheckSize(const v1::CanonicalizeRequest& request) const;

  // With no timeout, the server's default deadline applies.
  absl::StatusOr<v1::CanonicalizeResponse> Canonicalize(
      const v1::CanonicalizeRequest& request,
      absl::Duration timeout = absl::InfiniteDuration()) const;

  absl::StatusOr<v1::ListPatternsResponse> ListPatterns(
      const v1::ListPatternsRequest& request) const;

  absl::StatusOr<v1::ListPassesResponse> ListPasses(
      const v1::ListPassesRequest& request) const;

  absl::StatusOr<v1::DescribeFlagsResponse> DescribeFlags(
      const v1::DescribeFlagsRequest& request) const;

  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

  // Asks the server to exit. It may still be finishing requests on return, but
  // its Unix socket is free for another. Fails for several addresses.
  absl::Status Stop() const;

  // These are the calls of trace_service.proto. Each returns one page.
  absl::StatusOr<v1::ListRunsResponse> ListRuns(
      const v1::ListRunsRequest& request) const;
  absl::StatusOr<v1::GetRunResponse> GetRun(
      const v1::GetRunRequest& request) const;
  absl::StatusOr<v1::ListStepsResponse> ListSteps(
      const v1::ListStepsRequest& request) const;
  absl::StatusOr<v1::ListFusionsResponse> ListFusions(
      const v1::ListFusionsRequest& request) const;
  absl::StatusOr<v1::WhyResponse> Why(const v1::WhyRequest& request) const;
  absl::StatusOr<v1::FateResponse> Fate(const v1::FateRequest& request) const;
  absl::StatusOr<v1::WhyNotResponse> WhyNot(
      const v1::WhyNotRequest& request) const;
  absl::StatusOr<v1::GetPatternStatsResponse> GetPatternStats(
      const v1::GetPatternStatsRequest& request) const;
  absl::StatusOr<v1::DiffRunsResponse> DiffRuns(
      const v1::DiffRunsRequest& request) const;
  absl::StatusOr<v1::CompareBuildsResponse> CompareBuilds(
      const v1::CompareBuildsRequest& request) const;
  absl::StatusOr<v1::GetCoverageResponse> GetCoverage(
      const v1::GetCoverageRequest& request) const;
  absl::StatusOr<v1::GetViewerPartResponse> GetViewerPart(
      const v1::GetViewerPartRequest& request) const;

  // Returns the whole document.
  absl::StatusOr<std::string> ExportRun(
      const v1::ExportRunRequest& request) const;

  // Passes each piece of the document to `write` as it arrives. Fails with
  // CANCELLED if that returns false.
  absl::Status ExportRunInPieces(
      const v1::ExportRunRequest& request,
      absl::FunctionRef<bool(absl::string_view)> write) const;

  // Makes a paged call until its last page, and returns all pages as one.
  //
  //   client.AllPages(&Client::ListSteps, request)
  template <typename Request, typename Response>
  absl::StatusOr<Response> AllPages(
      absl::StatusOr<Response> (Client::*call)(const Request&) const,
      Request request) const {
    Response all;
    do {
      absl::StatusOr<Response> page = (this->*call)(request);
      if (!page.ok()) return page;
      request.set_page_token(page->next_page_token());
      page->clear_next_page_token();
      all.MergeFrom(*page);
    } while (!request.page_token().empty());
    return all;
  }

 private:
  friend const Connection& ConnectionOf(const Client& client) {
    return *client.connection_;
  }

  std::shared_ptr<Connection> connection_;
};

}  // namespace canon

#endif  // CANON_CLIENT_CLIENT_H_
