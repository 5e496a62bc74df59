// Where a job runs: in this process, or in a sandboxed worker.
//
// An executor serves one request, and is not thread-safe.

#ifndef CANON_CORE_DRIVER_EXECUTOR_H_
#define CANON_CORE_DRIVER_EXECUTOR_H_

#include <optional>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/groups/group.pb.h"
#include "core/recovery/plan.pb.h"
#include "core/trace/attempt_query.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

struct Job;

// The result of a job. Bad IR is an answer too, with diagnostics.
struct Answer {
  v1::CanonicalizeResponse response;
  // It is set if the job was traced to its end.
  std::optional<record::PackedRun> run = {};
  // It is false if a limit on time or memory had a part in the answer.
  bool is_reproducible = true;
};

// The parallel path met something that only the serial path can handle.
struct RetrySerially {};

using ExecutionResult = std::variant<Answer, record::Fault, RetrySerially>;

// A result without an output says that the module does not suit groups.
using GroupExecutionResult = std::variant<record::GroupResult, RetrySerially>;

class Executor {
 public:
  virtual ~Executor() = default;

  // Runs `job` once, under `plan`. It fails for a limit or an interruption.
  virtual absl::StatusOr<ExecutionResult> Execute(const Job& job,
                                                  const record::Plan& plan) = 0;

  // Runs one group of a module's functions. The input of `job` is its text.
  virtual absl::StatusOr<GroupExecutionResult> ExecuteGroup(
      const Job& job, const record::Group& group) = 0;

  // Takes snapshots of a recorded run by running it again. It fails unless that
  // gives the same output, and the same steps up to the last snapshot.
  virtual absl::StatusOr<Snapshots> Replay(const record::PackedRun& run,
                                           const SnapshotRequest& wanted) = 0;

  // Lists what was tried on some ops of a recorded run, likewise.
  virtual absl::StatusOr<std::vector<v1::Attempt>> ListAttempts(
      const record::PackedRun& run, const AttemptQuery& query) = 0;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_EXECUTOR_H_
