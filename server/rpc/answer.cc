#include "server/rpc/answer.h"

#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/ir/input_name.h"
#include "core/query/naming.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/proto_time.h"
#include "proto/transport/refusals.h"
#include "server/cache/key.h"

namespace canon {
namespace {

// Random, so that servers which share a store need not agree on anything.
std::string NewRunId() {
  thread_local std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

absl::StatusOr<Supervisor::Finished> Compute(
    const Backend& backend, const v1::CanonicalizeRequest& request,
    bool anonymous, Call& call) {
  const auto compute = [&] {
    return backend.supervisor.Canonicalize(
        request, anonymous, call.interruption(), [&] { call.StartWork(); });
  };
  // Whoever asks for a profile wants it measured.
  if (!backend.options.use_cache || request.bypass_cache() ||
      request.trace_options().profile_patterns()) {
    return compute();
  }
  return backend.cache.Get(CacheKey(backend.identity, request, anonymous),
                           std::ssize(request.input()), call.interruption(),
                           compute);
}

void StoreRun(const Backend& backend, const v1::CanonicalizeRequest& request,
              NewRun& run, v1::CanonicalizeResponse& response) {
  run.packed.mutable_info()->set_run_id(NewRunId());
  *run.packed.mutable_info()->mutable_time() = ToProto(absl::Now());
  run.packed.mutable_info()->set_input_name(InputName(request));
  *run.packed.mutable_info()->mutable_labels() = request.labels();
  if (const absl::Status stored = backend.store.Put(run); stored.ok()) {
    response.set_run_id(run.packed.mutable_info()->run_id());
  } else {
    backend.metrics.CountRunNotStored();
    response.mutable_trace()->set_not_stored_reason(
        std::string(stored.message()));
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
  CANON_RETURN_IF_ERROR(backend.engine.Check(request));
  const bool anonymous = CanRunAnonymously(request);
  CANON_ASSIGN_OR_RETURN(Supervisor::Finished finished,
                         Compute(backend, request, anonymous, call));
  if (anonymous) PutName(InputName(request), finished.response);
  if (finished.run) {
    StoreRun(backend, request, *finished.run, finished.response);
  }
  Account(backend.metrics, call, finished.response);
  return std::move(finished.response);
}

}  // namespace canon
