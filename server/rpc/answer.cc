#include "server/rpc/answer.h"

#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/driver/job.h"
#include "core/driver/recovery_loop.h"
#include "core/ir/utf8.h"
#include "core/query/naming.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/proto_time.h"
#include "proto/transport/refusals.h"
#include "server/cache/key.h"
#include "server/rpc/groups.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// Ids are random, so that servers which share a store need not agree on
// anything.
std::string NewRunId() {
  thread_local std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

// Without a `code_digest`, no part of the answer comes from the cache.
absl::StatusOr<Answer> Compute(const Backend& backend, Call& call,
                               const Job& job,
                               const std::optional<std::string>& code_digest) {
  CANON_ASSIGN_OR_RETURN(
      const Queue::Turn turn,
      backend.queue.Enter(std::ssize(job.input.bytes), call.interruption()));
  call.StartWork();
  const std::unique_ptr<Executor> executor =
      backend.NewExecutor(call.interruption());
  CANON_ASSIGN_OR_RETURN(GroupsResult in_groups,
                         ExecuteInGroups(backend, job, *executor,
                                         call.interruption(), code_digest));
  if (auto* answer = std::get_if<Answer>(&in_groups)) {
    call.fields().push_back({"in_groups", int64_t{1}});
    return std::move(*answer);
  }
  return RunWithRecovery(
      job, *executor,
      /*is_serial=*/std::holds_alternative<RetrySerially>(in_groups));
}

absl::StatusOr<Cache::Result> FindOrCompute(const Backend& backend, Call& call,
                                            const Job& job) {
  const std::optional<std::string> code = backend.code.Digest();
  // Whoever asks for a profile or for times wants them measured.
  const bool is_timed =
      job.HasFlag("--mlir-timing") || job.HasFlag("--profile-actions-to");
  if (!backend.options.use_cache || !code || job.request.bypass_cache() ||
      job.trace.profile_patterns || is_timed) {
    CANON_ASSIGN_OR_RETURN(Answer answer,
                           Compute(backend, call, job, std::nullopt));
    return Cache::Result{std::move(answer)};
  }
  return backend.cache.Get(CacheKey(*code, job), std::ssize(job.input.bytes),
                           call.interruption(), [&] {
                             absl::StatusOr<Answer> answer =
                                 Compute(backend, call, job, code);
                             // The job's worker may be the first with other
                             // code.
                             if (answer.ok() && !backend.code.Digest())
                               answer->is_reproducible = false;
                             return answer;
                           });
}

void StoreRun(const Backend& backend, const Call& call,
              const v1::CanonicalizeRequest& request, NewRun run,
              v1::CanonicalizeResponse& response) {
  v1::RunInfo& info = *run.packed.mutable_info();
  info.set_run_id(NewRunId());
  *info.mutable_time() = ToProto(absl::Now());
  info.set_input_name(InputName(request));
  *info.mutable_labels() = request.labels();
  if (const absl::Status stored = backend.store.Put(run); stored.ok()) {
    response.set_run_id(info.run_id());
    backend.indexes.IndexIfHuge(run.packed, call.interruption());
  } else {
    response.mutable_trace()->set_not_stored_reason(
        ToUtf8(std::string(stored.message())));
  }
}

void Account(Metrics& metrics, Call& call,
             const v1::CanonicalizeResponse& response) {
  const v1::Summary& summary = response.summary();
  const bool recovered =
      response.outcome() == v1::OUTCOME_OK && summary.recoveries() > 0;
  call.set_outcome(recovered ? "recovered" : ToWord(response.outcome()));
  call.fields().insert(call.fields().end(),
                       {{"steps", summary.steps()},
                        {"recoveries", summary.recoveries()},
                        {"cached", int64_t{summary.cached()}},
                        {"run", response.run_id()}});
  if (const std::string& reason = response.trace().not_stored_reason();
      !reason.empty()) {
    call.fields().push_back({"not_stored", reason});
    metrics.CountRunNotStored();
  }
  for (const v1::Recovery& recovery : response.recoveries()) {
    metrics.CountRecovery(ToWord(recovery.cause()));
  }
}

}  // namespace

absl::StatusOr<v1::CanonicalizeResponse> AnswerRequest(
    const Backend& backend, Call& call,
    const v1::CanonicalizeRequest& request) {
  call.fields() = {{"input", request.input_name()},
                   {"bytes", std::ssize(request.input())}};
  CANON_RETURN_IF_ERROR(
      CheckInputSize(InputSize(request), backend.options.max_input_bytes));
  CANON_ASSIGN_OR_RETURN(const Job job,
                         Job::From(request, Naming::kAnonymousIfNameIsUnused,
                                   backend.options.max_nesting));
  CANON_RETURN_IF_ERROR(job.CheckNames(backend.compiler));

  CANON_ASSIGN_OR_RETURN(Cache::Result result,
                         FindOrCompute(backend, call, job));
  v1::CanonicalizeResponse& response = result.answer.response;
  if (job.is_anonymous) PutName(InputName(request), response);
  if (result.answer.run) {
    StoreRun(backend, call, request,
             {*std::move(result.answer.run), std::move(result.key),
              std::move(result.entry)},
             response);
  }
  Account(backend.metrics, call, response);
  return std::move(response);
}

}  // namespace canon
