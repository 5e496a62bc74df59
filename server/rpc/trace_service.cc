#include "server/rpc/trace_service.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "canon/v1/trace_service.grpc.pb.h"
#include "core/query/compare.h"
#include "core/query/describe.h"
#include "core/query/lineage.h"
#include "core/query/lists.h"
#include "core/query/page.h"
#include "proto/messages/checks.h"
#include "server/export/html.h"
#include "server/export/json.h"
#include "server/export/perfetto.h"
#include "server/rpc/call.h"

namespace canon {
namespace {

using ::grpc::ServerContext;

// Drops what tells two runs of one request apart.
void DropIncidentals(record::Run& run) {
  v1::RunInfo& info = *run.mutable_info();
  info.clear_run_id();
  info.clear_time();
  info.mutable_summary()->clear_times();
  info.mutable_summary()->clear_cached();
  for (record::Step& step : *run.mutable_steps()) step.clear_end_nanos();
}

class TraceService final : public v1::TraceService::Service {
 public:
  explicit TraceService(const Backend& backend) : backend_(backend) {}

  grpc::Status ListRuns(ServerContext* context,
                        const v1::ListRunsRequest* request,
                        v1::ListRunsResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call&) { return FindRuns(*request); });
  }

  grpc::Status GetRun(ServerContext* context, const v1::GetRunRequest* request,
                      v1::GetRunResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call&) -> absl::StatusOr<v1::GetRunResponse> {
                         CANON_ASSIGN_OR_RETURN(
                             const record::Run run,
                             backend_.store.Get(request->run_id()));
                         v1::GetRunResponse found;
                         *found.mutable_run() = run.info();
                         *found.mutable_diagnostics() = run.diagnostics();
                         *found.mutable_profile() = run.profile();
                         *found.mutable_recoveries() = run.recoveries();
                         if (request->include_request())
                           *found.mutable_request() = RequestOf(run);
                         return found;
                       });
  }

  grpc::Status ListSteps(ServerContext* context,
                         const v1::ListStepsRequest* request,
                         v1::ListStepsResponse* response) override {
    return ReplyWithPage(
        context, *request, response,
        [&](Call& call, const record::Run& run, const Page& page) {
          return StepsWithSnapshots(call, run, *request, page);
        });
  }

  grpc::Status ListFusions(ServerContext* context,
                           const v1::ListFusionsRequest* request,
                           v1::ListFusionsResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [](Call&, const record::Run& run, const Page& page) {
                           return canon::ListFusions(run, page);
                         });
  }

  grpc::Status Why(ServerContext* context, const v1::WhyRequest* request,
                   v1::WhyResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](Call&, const record::Run& run, const Page& page) {
                           return canon::Why(run, request->target(), page);
                         });
  }

  grpc::Status Fate(ServerContext* context, const v1::FateRequest* request,
                    v1::FateResponse* response) override {
    return ReplyWithPage(context, *request, response,
                         [&](Call&, const record::Run& run, const Page& page) {
                           return canon::Fate(run, request->target(), page);
                         });
  }

  grpc::Status WhyNot(ServerContext* context, const v1::WhyNotRequest* request,
                      v1::WhyNotResponse* response) override {
    return ReplyWithPage(
        context, *request, response,
        [&](Call& call, const record::Run& run, const Page& page) {
          return canon::WhyNot(
              run, request->target(), page, [&](std::vector<uint32_t> ops) {
                return InTurn(call, run, [&](Executor& executor) {
                  return executor.ListAttempts(
                      run, {std::move(ops), request->pattern()});
                });
              });
        });
  }

  grpc::Status GetPatternStats(ServerContext* context,
                               const v1::GetPatternStatsRequest* request,
                               v1::GetPatternStatsResponse* response) override {
    return Call::Reply(backend_, context, response,
                       [&](Call&) { return CountPatterns(*request); });
  }

  grpc::Status DiffRuns(ServerContext* context,
                        const v1::DiffRunsRequest* request,
                        v1::DiffRunsResponse* response) override {
    return Call::Reply(
        backend_, context, response,
        [&](Call&) -> absl::StatusOr<v1::DiffRunsResponse> {
          CANON_ASSIGN_OR_RETURN(const record::Run first,
                                 backend_.store.Get(request->first_run_id()));
          CANON_ASSIGN_OR_RETURN(const record::Run second,
                                 backend_.store.Get(request->second_run_id()));
          return canon::DiffRuns(first, second);
        });
  }

  grpc::Status ExportRun(
      ServerContext* context, const v1::ExportRunRequest* request,
      grpc::ServerWriter<v1::ExportRunResponse>* writer) override {
    return Call::Serve(backend_, *context, *v1::ExportRunResponse::descriptor(),
                       [&](Call& call) -> absl::Status {
                         CANON_ASSIGN_OR_RETURN(const std::string document,
                                                Export(call, *request));
                         v1::ExportRunResponse piece;
                         for (size_t at = 0; at < document.size();
                              at += Page::kMaxBytes) {
                           piece.set_data(document.substr(at, Page::kMaxBytes));
                           if (!writer->Write(piece))
                             return absl::CancelledError();
                         }
                         return absl::OkStatus();
                       });
  }

 private:
  template <typename Request, typename Response, typename Query>
  grpc::Status ReplyWithPage(ServerContext* context, const Request& request,
                             Response* response, Query query) {
    return Call::Reply(
        backend_, context, response,
        [&](Call& call) -> absl::StatusOr<Response> {
          CANON_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
          CANON_ASSIGN_OR_RETURN(const record::Run run,
                                 backend_.store.Get(request.run_id()));
          return query(call, run, page);
        });
  }

  absl::StatusOr<v1::ListRunsResponse> FindRuns(
      const v1::ListRunsRequest& request) {
    CANON_ASSIGN_OR_RETURN(Page page, Page::Of(request));
    CANON_ASSIGN_OR_RETURN(const std::vector<Store::Listed> runs,
                           backend_.store.List(request.filter(), page.start(),
                                               page.max_items() + 1));
    v1::ListRunsResponse response;
    for (const Store::Listed& run : runs) {
      if (!page.Admits(run.sequence)) break;
      page.Count(*response.add_runs() = run.info);
    }
    response.set_next_page_token(page.next_token());
    return response;
  }

  absl::StatusOr<v1::GetPatternStatsResponse> CountPatterns(
      const v1::GetPatternStatsRequest& request) {
    CANON_ASSIGN_OR_RETURN(Page page, Page::Of(request));
    CANON_ASSIGN_OR_RETURN(const std::vector<v1::PatternCount> counts,
                           backend_.store.CountPatterns(request.filter()));
    v1::GetPatternStatsResponse response;
    for (int64_t at = page.start(); at < std::ssize(counts) && page.Admits(at);
         ++at) {
      page.Count(*response.add_patterns() = counts[at]);
    }
    response.set_next_page_token(page.next_token());
    if (page.start() == 0)
      CANON_RETURN_IF_ERROR(SumChecks(request.filter(), response));
    return response;
  }

  absl::Status SumChecks(const v1::RunFilter& filter,
                         v1::GetPatternStatsResponse& response) {
    constexpr int64_t kRunsAtOnce = 1000;
    std::optional<CheckTally> tally;
    int64_t next = 0;
    do {
      CANON_ASSIGN_OR_RETURN(const std::vector<Store::Listed> runs,
                             backend_.store.List(filter, next, kRunsAtOnce));
      for (const Store::Listed& run : runs) {
        if (run.info.summary().has_checks())
          (tally ? *tally : tally.emplace()).Add(run.info.summary().checks());
      }
      next = std::ssize(runs) < kRunsAtOnce ? 0 : runs.back().sequence - 1;
    } while (next > 0);
    if (tally) *response.mutable_checks() = tally->Summary();
    return absl::OkStatus();
  }

  absl::StatusOr<Snapshots> Replay(const Call& call, const record::Run& run,
                                   const SnapshotRequest& wanted) {
    return InTurn(call, run, [&](Executor& executor) {
      return executor.Replay(run, wanted);
    });
  }

  // A replay waits for a worker like any other request.
  template <typename Work>
  std::invoke_result_t<Work, Executor&> InTurn(const Call& call,
                                               const record::Run& run,
                                               Work work) {
    CANON_ASSIGN_OR_RETURN(
        const Queue::Turn turn,
        backend_.queue.Enter(std::ssize(run.request().input()),
                             call.interruption()));
    return work(*backend_.NewExecutor(call.interruption()));
  }

  absl::StatusOr<v1::ListStepsResponse> StepsWithSnapshots(
      const Call& call, const record::Run& run,
      const v1::ListStepsRequest& request, const Page& page) {
    v1::ListStepsResponse bare = canon::ListSteps(run, request.filter(), page);
    if (bare.steps().empty() ||
        (!request.include_diffs() && !request.include_ir())) {
      return bare;
    }
    absl::flat_hash_set<int64_t> steps;
    for (const v1::Step& step : bare.steps()) steps.insert(step.number());
    CANON_ASSIGN_OR_RETURN(
        const Snapshots snapshots,
        Replay(call, run,
               {.diffs = request.include_diffs(),
                .ir = request.include_ir(),
                .wants = [&](int64_t step) { return steps.contains(step); },
                .max_bytes = Page::kMaxBytes}));
    // The snapshots take room, so this page may end sooner.
    return canon::ListSteps(run, request.filter(), page, snapshots);
  }

  absl::StatusOr<std::string> Export(const Call& call,
                                     const v1::ExportRunRequest& request) {
    CANON_ASSIGN_OR_RETURN(record::Run run,
                           backend_.store.Get(request.run_id()));
    if (request.reproducible()) DropIncidentals(run);
    switch (request.format()) {
      case v1::EXPORT_FORMAT_UNSPECIFIED:
      case v1::EXPORT_FORMAT_JSON:
        return ExportJson(run);
      case v1::EXPORT_FORMAT_PERFETTO:
        return ExportPerfetto(run);
      case v1::EXPORT_FORMAT_HTML: {
        const absl::StatusOr<Snapshots> diffs =
            Replay(call, run, {.diffs = true});
        if (IsOverload(diffs.status())) return diffs.status();
        return ExportHtml(run, diffs);
      }
      default:
        return absl::InvalidArgumentError("there is no such format");
    }
  }

  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTraceService(const Backend& backend) {
  return std::make_unique<TraceService>(backend);
}

}  // namespace canon
