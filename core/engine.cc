#include "core/engine.h"

#include <utility>

#include "core/driver/in_process_executor.h"
#include "core/driver/recovery_loop.h"
#include "core/passes/passes.h"
#include "core/recovery/progress_marker.h"
#include "core/trace/compression.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::StatusOr<Job> JobFor(const v1::CanonicalizeRequest& request,
                           const RunControl& control) {
  if (control.record != nullptr) control.record->Clear();
  return Job::From(request,
                   control.anonymous ? Naming::kAnonymous : Naming::kNamed,
                   control.max_nesting);
}

Environment EnvironmentFor(const RunControl& control, ProgressMarker& unread) {
  return {.progress = control.beacon != nullptr ? *control.beacon : unread,
          .interruption = control.interruption,
          .threads = control.threads,
          .hooks = {.observer = control.observer,
                    .min_parallel_bytes = control.min_shortcut_bytes}};
}

v1::CanonicalizeResponse Deliver(Answer answer, const RunControl& control) {
  if (answer.run && control.record != nullptr)
    Decompress(answer.run->blob(), *control.record);
  return std::move(answer.response);
}

}  // namespace

Engine::Engine(const EngineOptions& options)
    : compiler_(std::make_unique<CompilerInstance>(options)) {}

Engine::~Engine() = default;

absl::StatusOr<v1::CanonicalizeResponse> Engine::Canonicalize(
    const v1::CanonicalizeRequest& request, const RunControl& control) {
  CANON_ASSIGN_OR_RETURN(const Job job, JobFor(request, control));
  CANON_RETURN_IF_ERROR(job.CheckNames(*compiler_));
  ProgressMarker progress;
  InProcessExecutor executor(*compiler_, EnvironmentFor(control, progress));
  CANON_ASSIGN_OR_RETURN(Answer answer, RunWithRecovery(job, executor));
  return Deliver(std::move(answer), control);
}

absl::Status Engine::Check(const v1::CanonicalizeRequest& request) {
  CANON_ASSIGN_OR_RETURN(const Job job, Job::From(request));
  return job.CheckNames(*compiler_);
}

absl::StatusOr<TryResult> Engine::Try(const v1::CanonicalizeRequest& request,
                                      const record::Plan& plan,
                                      const RunControl& control) {
  CANON_ASSIGN_OR_RETURN(const Job job, JobFor(request, control));
  record::Plan serial = plan;
  serial.set_serial(true);
  ProgressMarker progress;
  CANON_ASSIGN_OR_RETURN(
      ExecutionResult result,
      Execute(*compiler_, job, serial, EnvironmentFor(control, progress)));
  if (auto* fault = std::get_if<record::Fault>(&result))
    return std::move(*fault);
  return Deliver(std::get<Answer>(std::move(result)), control);
}

absl::StatusOr<Snapshots> Engine::Replay(const record::Run& run,
                                         const SnapshotRequest& wanted,
                                         const RunControl& control) {
  ProgressMarker progress;
  return canon::Replay(*compiler_, run, wanted,
                       EnvironmentFor(control, progress));
}

absl::StatusOr<v1::ListPatternsResponse> Engine::ListPatterns(
    const v1::ListPatternsRequest& request) {
  return compiler_->catalog().List(request);
}

absl::StatusOr<v1::ListPassesResponse> Engine::ListPasses(
    const v1::ListPassesRequest& request) {
  return canon::ListPasses(request);
}

std::vector<std::string> Engine::Dialects() const {
  return compiler_->Dialects();
}

void Engine::RunOnEachHelper(const std::function<void()>& task) {
  compiler_->RunOnEachHelper(task);
}

int Engine::MaxThreads() { return CompilerInstance::MaxThreads(); }

std::string Engine::MlirVersion() { return CompilerInstance::MlirVersion(); }

}  // namespace canon
