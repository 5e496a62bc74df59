#include "core/driver/replay.h"

#include <climits>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "core/driver/execute.h"
#include "core/query/common_steps.h"
#include "core/trace/attempt_log.h"
#include "proto/transport/version.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A few of MLIR's patterns on loops walk tables keyed by address, so a replay
// can take other steps by chance. It is repeated this often, and this long.
constexpr int kMinReplays = 4;
constexpr absl::Duration kMaxReplayTime = absl::Seconds(1);

// `observe` returns a new observer for each replay, or null.
absl::StatusOr<Snapshots> Reproduce(CompilerInstance& compiler,
                                    const record::Run& run,
                                    const SnapshotRequest& wanted,
                                    const Environment& environment,
                                    llvm::function_ref<Observer*()> observe) {
  // The input has passed a limit on nesting once.
  CANON_ASSIGN_OR_RETURN(const Job job, Job::From(run.request(), Naming::kNamed,
                                                  /*max_nesting=*/INT_MAX));
  record::Plan plan = run.plan();
  plan.set_serial(true);
  plan.set_is_unchecked(true);
  const absl::Time deadline = absl::Now() + kMaxReplayTime;
  bool same_output = false;
  for (int replays = 0;
       replays < kMinReplays || (same_output && absl::Now() < deadline);
       ++replays) {
    Recording recording(job, wanted, observe());
    CANON_ASSIGN_OR_RETURN(
        const ExecutionResult result,
        RunModules(compiler, job, plan, environment, &recording));
    if (!std::holds_alternative<Answer>(result)) continue;
    const record::Run& again = recording.packer.run();
    Snapshots& snapshots = recording.tracer.snapshots();
    const int common = CountCommonSteps(RecordReader(run), RecordReader(again),
                                        /*same_input=*/true);
    const bool same_steps =
        (common == run.steps_size() && common == again.steps_size()) ||
        (!snapshots.empty() && snapshots.rbegin()->first <= common);
    recording.tracer.Finish();
    same_output = again.output_text() == run.output_text();
    if (same_output && same_steps) return std::move(snapshots);
  }
  if (same_output) {
    return absl::FailedPreconditionError(
        "the answer comes from running the request again, which reaches "
        "the same output but does not reproduce the steps; ask for them with "
        "the run itself, as `canon opt --show-steps=diff` does");
  }
  return absl::FailedPreconditionError(absl::StrFormat(
      "the answer comes from running the request again, and canond %s "
      "with MLIR %s does not reproduce this run of canond %s with MLIR %s",
      kVersion, CompilerInstance::MlirVersion(), run.info().version(),
      run.info().mlir_version()));
}

// Says more about a pattern that no pass had, if the catalog knows it.
void ExplainAbsence(const Catalog& catalog, const AttemptLog& log,
                    v1::Attempt& attempt) {
  v1::ListPatternsRequest request;
  request.add_filter(attempt.pattern());
  const absl::StatusOr<v1::ListPatternsResponse> known = catalog.List(request);
  if (!known.ok() || known->patterns().empty()) return;
  std::set<std::string> dialects;
  for (const v1::Pattern& each : known->patterns())
    dialects.insert(each.dialects().begin(), each.dialects().end());
  if (llvm::any_of(dialects, [&](const std::string& each) {
        return log.WasLoaded(each);
      })) {
    attempt.set_reason("it is a pattern of canonicalize");
  } else {
    attempt.set_result(v1::ATTEMPT_RESULT_DIALECT_NOT_LOADED);
    attempt.set_reason(absl::StrJoin(dialects, ", "));
  }
}

}  // namespace

absl::StatusOr<Snapshots> Replay(CompilerInstance& compiler,
                                 const record::Run& run,
                                 const SnapshotRequest& wanted,
                                 const Environment& environment) {
  return Reproduce(compiler, run, wanted, environment,
                   []() -> Observer* { return nullptr; });
}

absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
    CompilerInstance& compiler, const record::Run& run,
    const AttemptQuery& query, const Environment& environment) {
  std::unique_ptr<AttemptLog> log;
  const auto observe = [&]() -> Observer* {
    log = std::make_unique<AttemptLog>(query);
    return log.get();
  };
  CANON_RETURN_IF_ERROR(
      Reproduce(compiler, run, {}, environment, observe).status());
  std::vector<v1::Attempt> attempts = log->Report();
  for (v1::Attempt& each : attempts) {
    if (each.result() == v1::ATTEMPT_RESULT_NOT_IN_ANY_PASS)
      ExplainAbsence(compiler.catalog(), *log, each);
  }
  return attempts;
}

}  // namespace canon
