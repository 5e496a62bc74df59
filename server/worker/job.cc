#include "server/worker/job.h"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/trace/packer.h"
#include "core/trace/record.pb.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::Status CheckSize(const google::protobuf::Message& message) {
  if (message.ByteSizeLong() < INT_MAX) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "the result is larger than the 2 GiB that a response can hold");
}

absl::Status Try(Engine& engine, const worker::Try& job,
                 const v1::CanonicalizeRequest& request, RunControl control,
                 JobReply& reply) {
  Packer packer;
  control.record = &packer.run();
  control.while_printing = [&packer] { packer.Begin(); };
  control.anonymous = job.anonymous();
  control.max_nesting = job.max_nesting();
  control.threads = std::min(control.threads, job.threads());
  CANON_ASSIGN_OR_RETURN(TryResult result,
                         engine.Try(request, job.plan(), control));
  if (auto* fault = std::get_if<record::Fault>(&result)) {
    *reply.result.mutable_fault() = std::move(*fault);
    return absl::OkStatus();
  }
  reply.response = std::get<v1::CanonicalizeResponse>(std::move(result));
  CANON_RETURN_IF_ERROR(CheckSize(reply.response));
  if (!packer.run().has_info()) return absl::OkStatus();

  absl::StatusOr<record::PackedRun> packed = packer.Finish();
  if (!packed.ok()) {
    reply.response.mutable_trace()->set_not_stored_reason(
        std::string(packed.status().message()));
    return absl::OkStatus();
  }
  *reply.result.mutable_run() = *std::move(packed);
  return absl::OkStatus();
}

absl::Status Replay(Engine& engine, const worker::Replay& job,
                    const record::Run& run, RunControl control,
                    worker::Result& result) {
  control.max_nesting = INT_MAX;  // It was let in once.
  const absl::flat_hash_set<int64_t> steps(job.steps().begin(),
                                           job.steps().end());
  const SnapshotRequest wanted = {
      .diffs = job.diffs(),
      .ir = job.ir(),
      .wants =
          [&](int64_t step) { return steps.empty() || steps.contains(step); },
      .max_bytes = job.max_bytes() == 0 ? SIZE_MAX : job.max_bytes()};
  CANON_ASSIGN_OR_RETURN(Snapshots snapshots,
                         engine.Replay(run, wanted, control));
  for (auto& [step, snapshot] : snapshots) {
    worker::Snapshot& sent = (*result.mutable_snapshots())[step];
    sent.set_diff(std::move(snapshot.diff));
    sent.set_ir_before(std::move(snapshot.ir_before));
    sent.set_ir_after(std::move(snapshot.ir_after));
  }
  return absl::OkStatus();
}

}  // namespace

JobReply PerformJob(Engine& engine, const worker::Job& job,
                    const google::protobuf::Message& subject,
                    RunControl control) {
  JobReply reply;
  absl::Status status =
      job.has_replay()
          ? Replay(engine, job.replay(),
                   static_cast<const record::Run&>(subject), std::move(control),
                   reply.result)
          : Try(engine, job.try_request(),
                static_cast<const v1::CanonicalizeRequest&>(subject),
                std::move(control), reply);
  status.Update(CheckSize(reply.result));
  if (!status.ok()) {
    reply = {};
    reply.result.set_code(static_cast<int>(status.code()));
    reply.result.set_message(std::string(status.message()));
  }
  return reply;
}

std::unique_ptr<google::protobuf::Message> NewSubject(const worker::Job& job) {
  if (job.has_replay()) return std::make_unique<record::Run>();
  return std::make_unique<v1::CanonicalizeRequest>();
}

}  // namespace canon
