#include "server/rpc/run_queries.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/index/unpack.h"
#include "core/query/lineage.h"
#include "core/query/lists.h"
#include "llvm/ADT/STLExtras.h"
#include "proto/messages/enum_words.h"
#include "server/export/html.h"
#include "server/export/json.h"
#include "server/export/perfetto.h"
#include "server/query/run_search.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// Drops what tells two runs of one request apart.
void DropIncidentals(v1::RunInfo& info) {
  info.clear_run_id();
  info.clear_time();
  info.mutable_summary()->clear_times();
  info.mutable_summary()->clear_cached();
}

}  // namespace

// A replay waits for a worker like any other request.
template <typename Work>
std::invoke_result_t<Work, Executor&, const record::PackedRun&>
RunQueries::InTurn(Work work) {
  CANON_ASSIGN_OR_RETURN(const Queue::Turn turn,
                         backend_.queue.Enter(/*bytes=*/0, interruption_));
  CANON_ASSIGN_OR_RETURN(const record::PackedRun packed,
                         backend_.indexes.ReadRecord(info_));
  return work(*backend_.NewExecutor(interruption_), packed);
}

Replays RunQueries::replays() {
  return {.snapshots =
              [this](const SnapshotRequest& wanted) {
                return InTurn([&](Executor& executor, const auto& packed) {
                  return executor.Replay(packed, wanted);
                });
              },
          .attempts =
              [this](const AttemptQuery& query) {
                return InTurn([&](Executor& executor, const auto& packed) {
                  return executor.ListAttempts(packed, query);
                });
              }};
}

absl::StatusOr<v1::GetRunResponse> RunQueries::GetRun(
    const v1::GetRunRequest& request) {
  v1::GetRunResponse response = AboutRun(run_);
  if (!request.include_request()) return response;
  CANON_ASSIGN_OR_RETURN(const record::PackedRun packed,
                         backend_.indexes.ReadRecord(info_));
  CANON_ASSIGN_OR_RETURN(*response.mutable_request(), UnpackRequest(packed));
  return response;
}

absl::StatusOr<v1::ListStepsResponse> RunQueries::ListSteps(
    const v1::ListStepsRequest& request, const Page& page) {
  const v1::StepFilter& filter = request.filter();
  RunSearch search(backend_.store, backend_.compiler, interruption_);
  const PatternQuery pattern = search.QueryFor(filter.pattern());
  v1::ListStepsResponse bare = canon::ListSteps(run_, filter, pattern, page);
  if (bare.steps().empty() && !pattern.empty() &&
      !Words<v1::StepKind>().contains(filter.pattern()) &&
      llvm::none_of(run_.ReadOutline().classes(),
                    [&](const auto& steps) { return pattern.Selects(steps); }))
    CANON_RETURN_IF_ERROR(search.CheckPattern(filter.pattern()));
  if (bare.steps().empty() ||
      (!request.include_diffs() && !request.include_ir()))
    return bare;

  absl::flat_hash_set<int64_t> steps;
  for (const v1::Step& step : bare.steps()) steps.insert(step.number());
  CANON_ASSIGN_OR_RETURN(
      const Snapshots snapshots,
      replays().snapshots(
          {.diffs = request.include_diffs(),
           .ir = request.include_ir(),
           .wants = [&](int64_t step) { return steps.contains(step); },
           .max_bytes = Page::kMaxBytes}));
  // The snapshots take room, so this page may end sooner.
  return canon::ListSteps(run_, filter, pattern, page, snapshots);
}

absl::StatusOr<v1::WhyNotResponse> RunQueries::WhyNot(
    const v1::WhyNotRequest& request, const Page& page) {
  return canon::WhyNot(
      run_, request.target(), page, [&](std::vector<uint32_t> ops) {
        return replays().attempts({std::move(ops), request.pattern()});
      });
}

absl::StatusOr<v1::GetViewerPartResponse> RunQueries::GetViewerPart(
    const std::string& name) {
  const PartName part = PartName::Parse(name);
  v1::GetViewerPartResponse response;
  if (std::optional<std::string> json = IndexedPart(run_, part)) {
    response.set_data(*std::move(json));
  } else {
    CANON_ASSIGN_OR_RETURN(*response.mutable_data(),
                           ReplayedPart(run_, part, replays()));
  }
  return response;
}

absl::Status RunQueries::Export(const v1::ExportRunRequest& request,
                                llvm::raw_ostream& out) {
  if (request.reproducible()) DropIncidentals(run_.mutable_info());
  switch (request.format()) {
    case v1::EXPORT_FORMAT_UNSPECIFIED:
    case v1::EXPORT_FORMAT_JSON:
      ExportJson(run_, out);
      return absl::OkStatus();
    case v1::EXPORT_FORMAT_PERFETTO:
      ExportPerfetto(run_, /*has_times=*/!request.reproducible(), out);
      return absl::OkStatus();
    case v1::EXPORT_FORMAT_HTML:
      return ExportHtml(run_, replays(), out);
    default:
      return absl::InvalidArgumentError("there is no such format");
  }
}

}  // namespace canon
