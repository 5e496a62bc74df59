#include "server/export/replayed_parts.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "core/ir/utf8.h"
#include "llvm/ADT/STLExtras.h"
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

constexpr char kNoSuchPart[] = "the run has no such part";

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

absl::StatusOr<Snapshots> ReplayPasses(const Replays& replays,
                                       std::function<bool(int64_t)> wants) {
  return replays.snapshots({.wants = std::move(wants),
                            .max_bytes = kMaxSnapshotBytes,
                            .max_text_bytes = kMaxModuleBytes,
                            .passes = true});
}

// Returns each step's index in the outline's passes, by the step's number.
std::vector<uint32_t> PassesOfSteps(const IndexedRun& run,
                                    const index::Outline& outline) {
  std::vector<uint32_t> passes(run.steps_size() + 1);
  run.Scan(run.root().classes(), 1, [&](uint64_t step, uint32_t own) {
    if (std::cmp_less(own, outline.classes_size()))
      passes[step] = outline.classes(static_cast<int>(own)).pass_index();
    return true;
  });
  return passes;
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

absl::StatusOr<std::string> IrPart(const Replays& replays, int64_t step) {
  CANON_ASSIGN_OR_RETURN(
      Snapshots snapshots,
      replays.snapshots({.ir = true,
                         .wants = [=](int64_t each) { return each == step; },
                         .max_text_bytes = kMaxModuleBytes}));
  llvm::StringRef text = snapshots[step].ir_after;
  const bool is_cut = text.consume_back(kCutMark);
  return WriteJson([&](Json& json) {
    json.value(llvm::json::Object{{"text", text}, {"cut", is_cut}});
  });
}

// `runs` has the snapshots of that pass alone.
std::string PassPart(const index::Pass& pass, const Snapshots& runs) {
  bool is_cut = !runs.contains(pass.last_step());
  return WriteJson([&](Json& json) {
    json.object([&] {
      json.attributeArray("runs", [&] {
        for (const Snapshot& each : llvm::make_second_range(runs)) {
          llvm::StringRef before = each.ir_before;
          llvm::StringRef after = each.ir_after;
          is_cut |= before.consume_back(kCutMark);
          is_cut |= after.consume_back(kCutMark);
          json.value(llvm::json::Object{{"before", before}, {"after", after}});
        }
      });
      json.attribute("cut", is_cut);
    });
  });
}

absl::StatusOr<std::string> ReplayPassPart(const IndexedRun& run,
                                           const Replays& replays,
                                           uint32_t number) {
  const index::Outline outline = run.ReadOutline();
  if (std::cmp_greater_equal(number, outline.passes_size()))
    return absl::NotFoundError(kNoSuchPart);
  const std::vector<uint32_t> pass_of = PassesOfSteps(run, outline);
  CANON_ASSIGN_OR_RETURN(
      const Snapshots runs, ReplayPasses(replays, [&](int64_t step) {
        return step < std::ssize(pass_of) && pass_of[step] == number;
      }));
  return PassPart(outline.passes(static_cast<int>(number)), runs);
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

absl::Status AddPasses(const IndexedRun& run, const Replays& replays,
                       PartSink add) {
  if (run.steps_size() == 0) return absl::OkStatus();
  const index::Outline outline = run.ReadOutline();
  const std::vector<uint32_t> pass_of = PassesOfSteps(run, outline);
  CANON_ASSIGN_OR_RETURN(Snapshots all,
                         ReplayPasses(replays, [](int64_t) { return true; }));
  std::map<uint32_t, Snapshots> by_pass;
  for (auto& [step, snapshot] : all) {
    if (step < std::ssize(pass_of))
      by_pass[pass_of[step]][step] = std::move(snapshot);
  }
  CANON_RETURN_IF_ERROR(run.status());
  for (const auto& [number, runs] : by_pass) {
    add({"passes", number},
        PassPart(outline.passes(static_cast<int>(number)), runs));
  }
  return std::cmp_less(by_pass.size(), outline.passes_size())
             ? absl::OutOfRangeError(kTooLargeForFile)
             : absl::OkStatus();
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
  absl::Status missing = absl::NotFoundError(kNoSuchPart);
  if (!name.number) return missing;
  const uint32_t number = *name.number;
  const auto first = static_cast<int64_t>(number * kPartSize);
  const int64_t end = first + int64_t{kPartSize};
  if (name.kind == "diffs" && first < run.steps_size()) {
    CANON_ASSIGN_OR_RETURN(const Snapshots diffs,
                           ReplayDiffs(replays, first + 1, end));
    return DiffsPart(run, number, diffs);
  }
  if (name.kind == "ir" && number >= 1 && number <= run.steps_size())
    return IrPart(replays, number);
  if (name.kind == "passes") return ReplayPassPart(run, replays, number);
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
       {std::pair("diffs", &AddDiffs), std::pair("passes", &AddPasses),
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
