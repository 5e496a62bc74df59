#include "server/worker/supervisor.h"

#include <algorithm>
#include <utility>

#include "core/recovery/fault.h"
#include "core/recovery/planner.h"
#include "llvm/Support/Threading.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::StatusOr<JobReply> Perform(Lease& lease, const worker::Job& job,
                                 const google::protobuf::Message& subject,
                                 const Interruption& interruption) {
  CANON_ASSIGN_OR_RETURN(JobReply reply,
                         lease.Perform(job, subject, interruption));
  CANON_RETURN_IF_ERROR(
      absl::Status(static_cast<absl::StatusCode>(reply.result.code()),
                   reply.result.message()));
  return reply;
}

// Its own core, and those that no other request has.
int ThreadsFor(const Queue::Load& load) {
  static const auto cores =
      static_cast<int>(llvm::hardware_concurrency().compute_thread_count());
  return std::max(1, cores - load.working + 1);
}

std::optional<NewRun> TakeRun(worker::Result& result) {
  if (!result.has_run()) return std::nullopt;
  return NewRun{std::move(*result.mutable_run())};
}

}  // namespace

absl::StatusOr<Supervisor::Finished> Supervisor::Canonicalize(
    const v1::CanonicalizeRequest& request, bool anonymous,
    const Interruption& interruption, const std::function<void()>& on_turn) {
  CANON_ASSIGN_OR_RETURN(
      const Queue::Turn turn,
      queue_.Enter(std::ssize(request.input()), interruption));
  on_turn();
  const std::unique_ptr<Lease> lease = workers_.Take();
  worker::Job job;
  worker::Try& next_try = *job.mutable_try_request();
  next_try.set_anonymous(anonymous);
  next_try.set_max_nesting(max_nesting_);
  next_try.set_threads(ThreadsFor(queue_.load()));
  bool is_reproducible = true;
  for (Planner planner;; *next_try.mutable_plan() = planner.plan()) {
    CANON_ASSIGN_OR_RETURN(JobReply reply,
                           Perform(*lease, job, request, interruption));
    if (!reply.result.has_fault()) {
      return Finished{std::move(reply.response), TakeRun(reply.result),
                      is_reproducible};
    }
    const v1::Cause cause = reply.result.fault().cause();
    is_reproducible &=
        reply.result.fault().on_shortcut() ||
        (cause != v1::CAUSE_HANG && cause != v1::CAUSE_OUT_OF_MEMORY);
    CANON_RETURN_IF_ERROR(planner.Learn(reply.result.fault()));
  }
}

absl::StatusOr<Snapshots> Supervisor::Replay(const record::Run& run,
                                             const worker::Replay& wanted,
                                             const Interruption& interruption) {
  CANON_ASSIGN_OR_RETURN(
      const Queue::Turn turn,
      queue_.Enter(std::ssize(run.request().input()), interruption));
  worker::Job job;
  *job.mutable_replay() = wanted;
  CANON_ASSIGN_OR_RETURN(JobReply reply,
                         Perform(*workers_.Take(), job, run, interruption));
  if (reply.result.has_fault()) {
    return absl::FailedPreconditionError(
        "the IR of a step comes from running the request again, and this "
        "time " +
        DescribeFault(reply.result.fault()));
  }
  Snapshots snapshots;
  for (auto& [step, sent] : *reply.result.mutable_snapshots()) {
    snapshots[step] = {std::move(*sent.mutable_diff()),
                       std::move(*sent.mutable_ir_before()),
                       std::move(*sent.mutable_ir_after())};
  }
  return snapshots;
}

}  // namespace canon
