#include "server/sandbox/parent/sandboxed_executor.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/driver/job.h"
#include "core/index/unpack.h"
#include "core/recovery/fault.h"
#include "proto/messages/enum_words.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// One task may lose this many workers through no fault of its own.
constexpr int kMaxLostWorkers = 8;

sandbox::Task TaskFor(const Job& job, int threads) {
  sandbox::Task task;
  sandbox::Execute& execute = *task.mutable_execute();
  execute.set_anonymous(job.is_anonymous);
  execute.set_max_nesting(job.input.max_nesting);
  execute.set_threads(threads);
  return task;
}

}  // namespace

SandboxedExecutor::SandboxedExecutor(WorkerPool& pool,
                                     Interruption interruption, int threads)
    : pool_(pool),
      interruption_(std::move(interruption)),
      threads_(threads),
      worker_(pool.Take()),
      is_second_hand_(worker_ != nullptr && worker_->is_used()) {}

SandboxedExecutor::~SandboxedExecutor() { pool_.Return(std::move(worker_)); }

absl::StatusOr<ExecutionResult> SandboxedExecutor::Execute(
    const Job& job, const record::Plan& plan) {
  sandbox::Task task = TaskFor(job, threads_);
  *task.mutable_execute()->mutable_plan() = plan;
  Answer answer;
  CANON_ASSIGN_OR_RETURN(sandbox::Reply reply,
                         Perform(task, job, job.request, answer.response));
  if (reply.has_fault()) return std::move(*reply.mutable_fault());
  if (reply.retry_serially()) return RetrySerially();
  if (reply.has_run()) answer.run = std::move(*reply.mutable_run());
  return answer;
}

absl::StatusOr<GroupExecutionResult> SandboxedExecutor::ExecuteGroup(
    const Job& job, const record::Group& group) {
  sandbox::Task task = TaskFor(job, /*threads=*/1);
  *task.mutable_execute()->mutable_group() = group;
  record::GroupResult result;
  CANON_ASSIGN_OR_RETURN(const sandbox::Reply reply,
                         Perform(task, job, job.request, result));
  if (reply.has_fault() || reply.retry_serially()) return RetrySerially();
  return result;
}

absl::StatusOr<Snapshots> SandboxedExecutor::Replay(
    const record::PackedRun& run, const SnapshotRequest& wanted) {
  sandbox::Task task;
  sandbox::Replay& replay = *task.mutable_replay();
  replay.set_diffs(wanted.diffs);
  replay.set_ir(wanted.ir);
  replay.set_passes(wanted.passes);
  replay.set_max_bytes(wanted.max_bytes);
  replay.set_max_text_bytes(wanted.max_text_bytes);
  for (int64_t step = 1; step <= run.info().summary().steps(); ++step) {
    if (wanted.wants(step)) replay.add_steps(step);
  }
  CANON_ASSIGN_OR_RETURN(sandbox::Reply reply, PerformReplay(task, run));
  Snapshots snapshots;
  for (auto& [step, sent] : *reply.mutable_snapshots()) {
    snapshots[step] = {std::move(*sent.mutable_diff()),
                       std::move(*sent.mutable_ir_before()),
                       std::move(*sent.mutable_ir_after())};
  }
  return snapshots;
}

absl::StatusOr<std::vector<v1::Attempt>> SandboxedExecutor::ListAttempts(
    const record::PackedRun& run, const AttemptQuery& query) {
  sandbox::Task task;
  task.mutable_list_attempts()->mutable_ops()->Add(query.ops.begin(),
                                                   query.ops.end());
  task.mutable_list_attempts()->set_pattern(query.pattern);
  CANON_ASSIGN_OR_RETURN(const sandbox::Reply reply, PerformReplay(task, run));
  return std::vector(reply.attempts().begin(), reply.attempts().end());
}

absl::StatusOr<sandbox::Reply> SandboxedExecutor::PerformReplay(
    const sandbox::Task& task, const record::PackedRun& run) {
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeRequest options,
                         UnpackOptions(run));
  CANON_ASSIGN_OR_RETURN(const Job job, Job::From(options));
  v1::CanonicalizeResponse none;
  CANON_ASSIGN_OR_RETURN(sandbox::Reply reply, Perform(task, job, run, none));
  if (!reply.has_fault()) return reply;
  return absl::FailedPreconditionError(
      "the answer comes from running the request again, and this time " +
      DescribeFault(reply.fault()));
}

absl::StatusOr<sandbox::Reply> SandboxedExecutor::Perform(
    const sandbox::Task& task, const Job& job,
    const google::protobuf::Message& body,
    google::protobuf::Message& response) {
  if (job.NeedsOwnProcess() && worker_ != nullptr && worker_->is_used()) {
    worker_ = pool_.ExchangeForUnused(std::move(worker_));
    is_second_hand_ = false;
  }
  const Channel::Message message = {task.SerializeAsString(),
                                    body.SerializeAsString()};
  for (int lost = 0; lost < kMaxLostWorkers; ++lost) {
    CANON_RETURN_IF_ERROR(interruption_());
    if (worker_ == nullptr) {
      CANON_ASSIGN_OR_RETURN(worker_, pool_.StartProcess());
      is_second_hand_ = false;
    }
    const auto result =
        worker_->Perform(message, pool_.limits(), interruption_);
    if (!result.ok()) {
      pool_.Retire(std::move(worker_), "interrupted");
      return result.status();
    }
    sandbox::Reply reply;
    if (const auto* received = std::get_if<Channel::Message>(&*result);
        received != nullptr && reply.ParseFromString(received->header) &&
        response.ParseFromString(received->body)) {
      if (job.NeedsOwnProcess() || reply.is_last_task() ||
          reply.depends_on_earlier_task())
        pool_.Discard(std::move(worker_));
      if (reply.depends_on_earlier_task()) continue;
      if (reply.code() == 0) return reply;
      return absl::Status(static_cast<absl::StatusCode>(reply.code()),
                          reply.message());
    }

    const auto* death = std::get_if<WorkerProcess::Death>(&*result);
    const bool is_own_doing = death != nullptr && death->fault;
    pool_.Retire(std::move(worker_),
                 is_own_doing ? ToWord(death->fault->cause()) : "killed");
    if (!is_own_doing) continue;
    if (death->is_inconclusive) {
      reply.set_retry_serially(true);
      return reply;
    }
    // An earlier request may have corrupted the worker's heap, so a crash has
    // to recur in a worker that has seen no other request.
    if (!is_second_hand_ || death->fault->cause() != v1::CAUSE_CRASH) {
      *reply.mutable_fault() = *death->fault;
      return reply;
    }
  }
  return absl::AbortedError(
      absl::StrCat("the request's worker was killed ", kMaxLostWorkers,
                   " times; the server's machine may be short of memory"));
}

}  // namespace canon
