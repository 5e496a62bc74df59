#include "core/driver/replay.h"

#include <climits>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/driver/execute.h"
#include "core/query/compare.h"
#include "proto/transport/version.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A few of MLIR's patterns on loops walk tables keyed by address, so a replay
// can take other steps by chance. It is repeated this often, and this long.
constexpr int kMinReplays = 4;
constexpr absl::Duration kMaxReplayTime = absl::Seconds(1);

}  // namespace

absl::StatusOr<Snapshots> Replay(CompilerInstance& compiler,
                                 const record::Run& run,
                                 const SnapshotRequest& wanted,
                                 const Environment& environment) {
  // The input has passed a limit on nesting once.
  CANON_ASSIGN_OR_RETURN(const Job job, Job::From(run.request(), Naming::kNamed,
                                                  /*max_nesting=*/INT_MAX));
  record::Plan plan = run.plan();
  plan.set_serial(true);
  const absl::Time deadline = absl::Now() + kMaxReplayTime;
  bool same_output = false;
  for (int replays = 0;
       replays < kMinReplays || (same_output && absl::Now() < deadline);
       ++replays) {
    Recording recording(job, wanted);
    CANON_ASSIGN_OR_RETURN(
        const ExecutionResult result,
        RunModules(compiler, job, plan, environment, &recording));
    if (!std::holds_alternative<Answer>(result)) continue;
    const record::Run& again = recording.packer.run();
    Snapshots& snapshots = recording.tracer.snapshots();
    const int common = CountCommonSteps(run, again, /*same_input=*/true);
    const bool same_steps =
        (common == run.steps_size() && common == again.steps_size()) ||
        (!snapshots.empty() && snapshots.rbegin()->first <= common);
    same_output =
        recording.tracer.Finish() && again.output_text() == run.output_text();
    if (same_output && same_steps) return std::move(snapshots);
  }
  if (same_output) {
    return absl::FailedPreconditionError(
        "the IR of a step comes from running the request again, which reaches "
        "the same output but does not reproduce the steps; ask for them with "
        "the run itself, as `canon opt --show-steps=diff` does");
  }
  return absl::FailedPreconditionError(absl::StrFormat(
      "the IR of a step comes from running the request again, and canond %s "
      "with MLIR %s does not reproduce this run of canond %s with MLIR %s",
      kVersion, CompilerInstance::MlirVersion(), run.info().version(),
      run.info().mlir_version()));
}

}  // namespace canon
