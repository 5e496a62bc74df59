#include "server/rpc/trace_service.h"

#include <memory>
#include <string>

#include "canon/v1/trace_service.grpc.pb.h"
#include "core/query/diff_runs.h"
#include "core/query/lineage.h"
#include "core/query/lists.h"
#include "core/query/page.h"
#include "server/export/html.h"
#include "server/query/build_statistics.h"
#include "server/query/compare_builds.h"
#include "server/query/run_search.h"
#include "server/rpc/call.h"
#include "server/rpc/export_streams.h"
#include "server/rpc/run_queries.h"

namespace canon {
namespace {

using ::grpc::ServerContext;

class TraceService final : public v1::TraceService::Service {
 public:
  explicit TraceService(const Backend& backend) : backend_(backend) {}

  grpc::Status ListRuns(ServerContext* context,
                        const v1::ListRunsRequest* request,
                        v1::ListRunsResponse* response) override {
    return ReplyAcrossRuns(context, *request, response,
                           [&](Call&, RunSearch& search, const Page& page) {
                             return search.List(request->filter(), page);
                           });
  }

  grpc::Status GetPatternStats(ServerContext* context,
                               const v1::GetPatternStatsRequest* request,
                               v1::GetPatternStatsResponse* response) override {
    return ReplyAcrossRuns(context, *request, response,
                           [&](Call&, RunSearch& search, const Page& page) {
                             return canon::GetPatternStats(
                                 search, request->filter(), page);
                           });
  }

  grpc::Status GetCoverage(ServerContext* context,
                           const v1::GetCoverageRequest* request,
                           v1::GetCoverageResponse* response) override {
    return ReplyAcrossRuns(context, *request, response,
                           [&](Call&, RunSearch& search, const Page& page) {
                             return canon::GetCoverage(search,
                                                       request->filter(), page);
                           });
  }

  grpc::Status CompareBuilds(ServerContext* context,
                             const v1::CompareBuildsRequest* request,
                             v1::CompareBuildsResponse* response) override {
    return ReplyAcrossRuns(
        context, *request, response,
        [&](Call& call, RunSearch& search, const Page& page) {
          return canon::CompareBuilds(search, backend_.indexes,
                                      call.interruption(), *request, page);
        });
  }

  grpc::Status GetRun(ServerContext* context, const v1::GetRunRequest* request,
                      v1::GetRunResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call& call) {
      return Ask(call.interruption(), request->run_id(),
                 [&](RunQueries& queries) { return queries.GetRun(*request); });
    });
  }

  grpc::Status ListSteps(ServerContext* context,
                         const v1::ListStepsRequest* request,
                         v1::ListStepsResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](RunQueries& queries, const Page& page) {
                           return queries.ListSteps(*request, page);
                         });
  }

  grpc::Status ListFusions(ServerContext* context,
                           const v1::ListFusionsRequest* request,
                           v1::ListFusionsResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [](RunQueries& queries, const Page& page) {
                           return canon::ListFusions(queries.run(), page);
                         });
  }

  grpc::Status Why(ServerContext* context, const v1::WhyRequest* request,
                   v1::WhyResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](RunQueries& queries, const Page& page) {
                           return canon::Why(queries.run(), request->target(),
                                             page);
                         });
  }

  grpc::Status Fate(ServerContext* context, const v1::FateRequest* request,
                    v1::FateResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](RunQueries& queries, const Page& page) {
                           return canon::Fate(queries.run(), request->target(),
                                              page, request->max_steps());
                         });
  }

  grpc::Status WhyNot(ServerContext* context, const v1::WhyNotRequest* request,
                      v1::WhyNotResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](RunQueries& queries, const Page& page) {
                           return queries.WhyNot(*request, page);
                         });
  }

  grpc::Status DiffRuns(ServerContext* context,
                        const v1::DiffRunsRequest* request,
                        v1::DiffRunsResponse* response) override {
    return Call::Reply(backend_, context, response, [&](Call& call) {
      return Ask(
          call.interruption(), request->first_run_id(), [&](RunQueries& first) {
            return Ask(call.interruption(), request->second_run_id(),
                       [&](RunQueries& second)
                           -> absl::StatusOr<v1::DiffRunsResponse> {
                         return canon::DiffRuns(first.run(), second.run());
                       });
          });
    });
  }

  grpc::Status GetViewerPart(ServerContext* context,
                             const v1::GetViewerPartRequest* request,
                             v1::GetViewerPartResponse* response) override {
    return Call::Reply(
        backend_, context, response,
        [&](Call& call) -> absl::StatusOr<v1::GetViewerPartResponse> {
          if (request->name().empty()) {
            v1::GetViewerPartResponse page;
            page.set_data(LivePage());
            return page;
          }
          return Ask(call.interruption(), request->run_id(),
                     [&](RunQueries& queries) {
                       return queries.GetViewerPart(request->name());
                     });
        });
  }

  grpc::Status ExportRun(
      ServerContext* context, const v1::ExportRunRequest* request,
      grpc::ServerWriter<v1::ExportRunResponse>* writer) override {
    const auto print = [&](const Interruption& interruption,
                           llvm::raw_ostream& out) {
      return Ask(interruption, request->run_id(), [&](RunQueries& queries) {
        return queries.Export(*request, out);
      });
    };
    return Call::Serve(
        backend_, *context, *v1::ExportRunResponse::descriptor(),
        [&](Call& call) { return exports_.Send(*writer, call, print); });
  }

 private:
  // Returns the result of `query`, unless a page that it read was missing.
  template <typename Query>
  std::invoke_result_t<Query, RunQueries&> Ask(const Interruption& interruption,
                                               const std::string& run_id,
                                               Query query) {
    CANON_ASSIGN_OR_RETURN(const std::unique_ptr<IndexedRun> run,
                           backend_.indexes.Open(run_id, interruption));
    RunQueries queries(backend_, interruption, *run);
    auto result = query(queries);
    CANON_RETURN_IF_ERROR(run->status());
    return result;
  }

  template <typename Request, typename Response, typename Query>
  grpc::Status ReplyWithPage(ServerContext* context, const Request& request,
                             Response* response, Query query) {
    return Call::Reply(
        backend_, context, response,
        [&](Call& call) -> absl::StatusOr<Response> {
          CANON_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
          return Ask(call.interruption(), request.run_id(),
                     [&](RunQueries& queries) -> absl::StatusOr<Response> {
                       return query(queries, page);
                     });
        });
  }

  template <typename Request, typename Response, typename Query>
  grpc::Status ReplyAcrossRuns(ServerContext* context, const Request& request,
                               Response* response, Query query) {
    return Call::Reply(backend_, context, response,
                       [&](Call& call) -> absl::StatusOr<Response> {
                         CANON_ASSIGN_OR_RETURN(const Page page,
                                                Page::Of(request));
                         RunSearch search(backend_.store, backend_.compiler,
                                          call.interruption());
                         return query(call, search, page);
                       });
  }

  const Backend& backend_;
  // With half the deadline, a waiting export still has time to begin.
  ExportStreams exports_{backend_.options.default_deadline / 2};
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTraceService(const Backend& backend) {
  return std::make_unique<TraceService>(backend);
}

}  // namespace canon
