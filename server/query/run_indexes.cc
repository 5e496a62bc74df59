#include "server/query/run_indexes.h"

#include <utility>

#include "core/index/indexer.h"
#include "server/runtime/log.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A smaller record is indexed in a few milliseconds.
constexpr size_t kMinStoredIndexRecordBytes = size_t{32} << 10;

// A run with fewer steps is indexed in a fraction of a second.
constexpr int64_t kHugeRunSteps = 250'000;

}  // namespace

absl::StatusOr<std::unique_ptr<IndexedRun>> RunIndexes::Open(
    const std::string& run_id, const Interruption& interruption) {
  CANON_ASSIGN_OR_RETURN(const v1::RunInfo info, store_.Find(run_id));
  CANON_ASSIGN_OR_RETURN(std::unique_ptr<IndexedRun> stored,
                         OpenStored(info, interruption));
  if (stored != nullptr) return stored;

  CANON_ASSIGN_OR_RETURN(record::PackedRun run, ReadRecord(info));
  if (run.blob().size() < kMinStoredIndexRecordBytes) {
    CANON_ASSIGN_OR_RETURN(Pages pages, BuildIndex(run));
    return std::make_unique<IndexedRun>(info, std::move(pages));
  }
  Queue::Turn turn = builders_.EnterIfIdle(/*most=*/1);
  if (turn == nullptr) {
    // The record is not held during the wait, which may be for this same index.
    run = {};
    CANON_ASSIGN_OR_RETURN(turn, builders_.Enter(/*bytes=*/0, interruption));
    CANON_ASSIGN_OR_RETURN(stored, OpenStored(info, interruption));
    if (stored != nullptr) return stored;
    CANON_ASSIGN_OR_RETURN(run, ReadRecord(info));
  }
  CANON_ASSIGN_OR_RETURN(Pages pages, BuildAndStore(run));
  CANON_ASSIGN_OR_RETURN(stored, OpenStored(info, interruption));
  if (stored != nullptr) return stored;
  return std::make_unique<IndexedRun>(info, std::move(pages));
}

void RunIndexes::IndexIfHuge(const record::PackedRun& run,
                             const Interruption& interruption) {
  // An answer from the cache would take longer for it than for all else.
  const v1::Summary& summary = run.info().summary();
  if (summary.steps() < kHugeRunSteps || summary.cached() ||
      !interruption().ok())
    return;
  // No answer waits for another run's index. A query makes up for what is left
  // out or fails here.
  if (const Queue::Turn turn = builders_.EnterIfIdle(/*most=*/1))
    BuildAndStore(run).IgnoreError();
}

absl::StatusOr<std::unique_ptr<IndexedRun>> RunIndexes::OpenStored(
    const v1::RunInfo& info, const Interruption& interruption) {
  auto run = std::make_unique<IndexedRun>(
      info,
      [this, &interruption,
       id = info.run_id()](uint32_t number) -> absl::StatusOr<std::string> {
        CANON_RETURN_IF_ERROR(interruption());
        return store_.GetPage(id, number);
      });
  if (run->ok() && run->root().run_id() == info.run_id()) return run;
  if (run->ok() || absl::IsNotFound(run->status()) ||
      absl::IsDataLoss(run->status()))
    return nullptr;
  return run->status();
}

absl::StatusOr<record::PackedRun> RunIndexes::ReadRecord(
    const v1::RunInfo& info) {
  record::PackedRun run;
  *run.mutable_info() = info;
  CANON_ASSIGN_OR_RETURN(*run.mutable_blob(), store_.GetRecord(info.run_id()));
  return run;
}

absl::StatusOr<Pages> RunIndexes::BuildAndStore(const record::PackedRun& run) {
  CANON_ASSIGN_OR_RETURN(Pages pages, BuildIndex(run));
  // A store that is full or read-only still answers, if more slowly.
  if (const absl::Status put = store_.PutPages(run.info().run_id(), pages);
      !put.ok()) {
    Log(LogLevel::kWarning, "index not stored",
        {{"run", run.info().run_id()}, {"error", std::string(put.message())}});
  }
  return pages;
}

}  // namespace canon
