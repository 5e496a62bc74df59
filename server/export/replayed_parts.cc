#include "server/export/replayed_parts.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/ir/utf8.h"
#include "llvm/ADT/ArrayRef.h"
#include "proto/messages/enum_words.h"
#include "proto/transport/refusals.h"
#include "support/status_macros.h"

namespace canon {
namespace {

using Json = llvm::json::OStream;

// A replay takes as much memory as the run did, and is wasted on whoever does
// not look. So the file of a larger run leaves it to the live mode.
constexpr uint32_t kMaxStepsForFile = 100'000;
constexpr uint32_t kMaxOpsForFile = 200'000;
constexpr uint32_t kMaxInputOpsForAttempts = 10'000;
constexpr char kTooLargeForFile[] =
    "the run is too large for one file to hold this; `canon trace view --live` "
    "shows it";

constexpr size_t kMaxSnapshotBytes = size_t{16} << 20;
constexpr size_t kMaxDiffBytes = size_t{256} << 10;
constexpr size_t kMaxModuleBytes = size_t{8} << 20;

absl::StatusOr<Snapshots> ReplayDiffs(const Replays& replays, int64_t first,
                                      int64_t last) {
  return replays.snapshots(
      {.diffs = true,
       .wants = [=](int64_t step) { return step >= first && step <= last; },
       .max_bytes = kMaxSnapshotBytes,
       .max_text_bytes = kMaxDiffBytes});
}

// Step 0 is the IR before step 1.
absl::StatusOr<Snapshots> ReplayIr(const Replays& replays,
                                   const std::set<int64_t>& steps) {
  return replays.snapshots({.ir = true,
                            .wants =
                                [&](int64_t step) {
                                  return steps.contains(step) ||
                                         (step == 1 && steps.contains(0));
                                },
                            .max_bytes = kMaxSnapshotBytes,
                            .max_text_bytes = kMaxModuleBytes});
}

absl::StatusOr<std::vector<v1::Attempt>> ReplayAttempts(const IndexedRun& run,
                                                        const Replays& replays,
                                                        uint64_t first,
                                                        uint64_t end) {
  AttemptQuery query;
  run.Scan(run.root().fates(), first, [&](uint64_t op, uint32_t) {
    if (op < end) query.ops.push_back(op);
    return op < end;
  });
  if (query.ops.empty()) return std::vector<v1::Attempt>();
  return replays.attempts(query);
}

std::string DiffsPart(const IndexedRun& run, uint32_t number,
                      const Snapshots& snapshots) {
  const auto first = static_cast<int64_t>(number * kPartSize + 1);
  const int64_t last =
      std::min<int64_t>(first + int64_t{kPartSize} - 1, run.steps_size());
  return WriteJson([&](Json& json) {
    json.array([&] {
      for (int64_t step = first; step <= last; ++step) {
        const auto taken = snapshots.find(step);
        json.value(taken == snapshots.end()
                       ? llvm::json::Value(nullptr)
                       : llvm::StringRef(taken->second.diff));
      }
    });
  });
}

std::optional<std::string> IrPart(int64_t step, const Snapshots& snapshots) {
  const auto taken = snapshots.find(std::max<int64_t>(step, 1));
  if (taken == snapshots.end()) return std::nullopt;
  llvm::StringRef text =
      step == 0 ? taken->second.ir_before : taken->second.ir_after;
  const bool is_cut = text.consume_back(kCutMark);
  return WriteJson([&](Json& json) {
    json.value(llvm::json::Object{{"text", text}, {"cut", is_cut}});
  });
}

std::string AttemptsPart(uint32_t number,
                         const std::vector<v1::Attempt>& attempts) {
  std::map<int, llvm::json::Array> by_op;
  for (const v1::Attempt& each : attempts) {
    if (each.op().id() / kPartSize != number) continue;
    by_op[each.op().id()].push_back(
        llvm::json::Object{{"pass", each.pass()},
                           {"pattern", each.pattern()},
                           {"result", ToWord(each.result())},
                           {"reason", each.reason()},
                           {"count", each.count()},
                           {"step", each.step()}});
  }
  return WriteJson([&](Json& json) {
    json.object([&] {
      for (auto& [op, list] : by_op)
        json.attribute(std::to_string(op), std::move(list));
    });
  });
}

absl::Status AddDiffs(const IndexedRun& run, const Replays& replays,
                      PartSink add) {
  if (run.steps_size() == 0) return absl::OkStatus();
  CANON_ASSIGN_OR_RETURN(const Snapshots diffs,
                         ReplayDiffs(replays, 1, run.steps_size()));
  for (uint32_t part = 0; part * kPartSize < diffs.size(); ++part)
    add({"diffs", part}, DiffsPart(run, part, diffs));
  return diffs.size() < run.steps_size()
             ? absl::OutOfRangeError(kTooLargeForFile)
             : absl::OkStatus();
}

absl::Status AddIr(const IndexedRun& run, const Replays& replays,
                   PartSink add) {
  if (run.steps_size() == 0) return absl::OkStatus();
  const index::Outline outline = run.ReadOutline();
  std::set<int64_t> steps = {0};
  for (const index::PassSteps& pass : outline.passes())
    steps.insert(pass.last());
  CANON_ASSIGN_OR_RETURN(const Snapshots modules, ReplayIr(replays, steps));
  for (const int64_t step : steps) {
    const std::optional<std::string> part = IrPart(step, modules);
    if (!part) return absl::OutOfRangeError(kTooLargeForFile);
    add({"ir", step}, *part);
  }
  return absl::OkStatus();
}

absl::Status AddAttempts(const IndexedRun& run, const Replays& replays,
                         PartSink add) {
  if (run.root().fates().size() > kMaxInputOpsForAttempts)
    return absl::OutOfRangeError(kTooLargeForFile);
  CANON_ASSIGN_OR_RETURN(const std::vector<v1::Attempt> attempts,
                         ReplayAttempts(run, replays, 0, run.ops_size()));
  for (uint32_t part = 0; part * kPartSize < run.ops_size(); ++part)
    add({"attempts", part}, AttemptsPart(part, attempts));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> ReplayedPart(const IndexedRun& run,
                                         const PartName& name,
                                         const Replays& replays) {
  const absl::Status missing = absl::NotFoundError("the run has no such part");
  if (!name.number) return missing;
  const uint32_t number = *name.number;
  const auto first = static_cast<int64_t>(number * kPartSize);
  const int64_t end = first + int64_t{kPartSize};
  if (name.kind == "diffs" && first < run.steps_size()) {
    CANON_ASSIGN_OR_RETURN(const Snapshots diffs,
                           ReplayDiffs(replays, first + 1, end));
    return DiffsPart(run, number, diffs);
  }
  if (name.kind == "ir" && std::max(number, 1U) <= run.steps_size()) {
    CANON_ASSIGN_OR_RETURN(const Snapshots modules,
                           ReplayIr(replays, {number}));
    if (std::optional<std::string> part = IrPart(number, modules))
      return *std::move(part);
  }
  if (name.kind == "attempts" && first < run.ops_size()) {
    CANON_ASSIGN_OR_RETURN(const std::vector<v1::Attempt> attempts,
                           ReplayAttempts(run, replays, first, end));
    return AttemptsPart(number, attempts);
  }
  return missing;
}

absl::Status ReplayPartsForFile(const IndexedRun& run, const Replays& replays,
                                PartSink add) {
  const bool is_too_large =
      run.steps_size() > kMaxStepsForFile || run.ops_size() > kMaxOpsForFile;
  llvm::json::Object missing;
  for (const auto& [kind, add_all] :
       {std::pair("diffs", &AddDiffs), std::pair("ir", &AddIr),
        std::pair("attempts", &AddAttempts)}) {
    const absl::Status status = is_too_large
                                    ? absl::OutOfRangeError(kTooLargeForFile)
                                    : add_all(run, replays, add);
    if (IsOverload(status) || absl::IsCancelled(status) ||
        absl::IsDeadlineExceeded(status))
      return status;
    if (!status.ok()) missing[kind] = ToUtf8(std::string(status.message()));
  }
  add({"missing"},
      WriteJson([&](Json& json) { json.value(std::move(missing)); }));
  return absl::OkStatus();
}

}  // namespace canon
