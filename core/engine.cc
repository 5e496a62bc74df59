#include "core/engine.h"

#include <algorithm>
#include <latch>
#include <utility>

#include "absl/base/call_once.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/config.h"
#include "core/context_pool.h"
#include "core/ir/crew.h"
#include "core/ir/dialects.h"
#include "core/ir/input_name.h"
#include "core/passes/passes.h"
#include "core/patterns/catalog.h"
#include "core/query/compare.h"
#include "core/query/lists.h"
#include "core/query/page.h"
#include "core/recovery/planner.h"
#include "core/trace/record.pb.h"
#include "core/trace/tracer.h"
#include "core/try.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ThreadPool.h"
#include "mlir/IR/DialectRegistry.h"
#include "proto/transport/version.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr char kTooManySteps[] = "the run has too many steps to trace";

// A few of MLIR's patterns on loops walk tables keyed by address, so a replay
// can take other steps by chance. It is tried this often, and this long.
constexpr int kMinReplays = 4;
constexpr absl::Duration kReplayPatience = absl::Seconds(1);

SnapshotRequest InlineSnapshots(const v1::TraceOptions& options) {
  return {.diffs = options.include_diffs(),
          .ir = options.include_ir(),
          .wants = [first = options.first_step()](
                       int64_t step) { return step >= first; },
          .max_bytes = Page::kMaxBytes};
}

v1::RunInfo DescribeRun(const v1::CanonicalizeRequest& request,
                        const v1::CanonicalizeResponse& response) {
  v1::RunInfo info;
  info.set_input_name(InputName(request));
  *info.mutable_labels() = request.labels();
  *info.mutable_config() = request.config();
  info.set_pass_pipeline(request.pass_pipeline());
  info.set_outcome(response.outcome());
  *info.mutable_summary() = response.summary();
  info.set_version(kVersion);
  info.set_mlir_version(Engine::MlirVersion());
  return info;
}

template <typename Message>
void Anonymize(Message& message) {
  message.set_input_name(kAnonymousInput);
  message.clear_labels();
}

ContextPool::Limits PoolLimits(const EngineOptions& options) {
  ContextPool::Limits limits;
  if (!options.reuse_contexts) limits.max_text_bytes = 0;
  return limits;
}

}  // namespace

struct Engine::State {
  explicit State(const EngineOptions& options)
      : contexts(registry, PoolLimits(options)) {
    RegisterUpstreamDialects(registry);
    if (options.register_dialects) options.register_dialects(registry);
  }

  // Built on first use, since most requests name no pattern.
  const Catalog& catalog() {
    absl::call_once(catalog_once, [this] {
      built_catalog = std::make_unique<Catalog>(registry);
    });
    return *built_catalog;
  }

  mlir::DialectRegistry registry;
  ContextPool contexts;
  llvm::StdThreadPool helpers{llvm::hardware_concurrency(MaxThreads())};
  absl::once_flag catalog_once;
  std::unique_ptr<const Catalog> built_catalog;
};

Engine::Engine(const EngineOptions& options)
    : state_(std::make_unique<State>(options)) {}

Engine::~Engine() = default;

absl::StatusOr<v1::CanonicalizeResponse> Engine::Canonicalize(
    const v1::CanonicalizeRequest& request, const RunControl& control) {
  CANON_RETURN_IF_ERROR(Check(request));
  for (Planner planner;;) {
    CANON_ASSIGN_OR_RETURN(TryResult result,
                           Try(request, planner.plan(), control));
    if (auto* response = std::get_if<v1::CanonicalizeResponse>(&result)) {
      return std::move(*response);
    }
    CANON_RETURN_IF_ERROR(planner.Learn(std::get<record::Fault>(result)));
  }
}

absl::Status Engine::Check(const v1::CanonicalizeRequest& request) {
  return CheckRequest(request,
                      [this]() -> const Catalog& { return state_->catalog(); });
}

absl::StatusOr<TryResult> Engine::Try(const v1::CanonicalizeRequest& request,
                                      const record::Plan& plan,
                                      const RunControl& control) {
  const v1::TraceOptions& tracing = request.trace_options();
  const bool traced = !tracing.has_enabled() || tracing.enabled();
  const bool fuses =
      request.output_options().locations() == v1::LOCATIONS_FUSED;
  const Crew crew(state_->helpers, control.threads);
  if (!traced && !fuses) {
    return ExecuteTry(request, plan, control, state_->contexts, crew, nullptr);
  }

  record::Run unwanted;
  record::Run& run = control.record != nullptr ? *control.record : unwanted;
  absl::Cleanup leave_empty = [&run] { run.Clear(); };
  if (traced && control.record != nullptr) {
    *run.mutable_request() = request;
    if (control.anonymous) Anonymize(*run.mutable_request());
  }
  Tracer tracer(request, traced ? InlineSnapshots(tracing) : SnapshotRequest(),
                run);
  CANON_ASSIGN_OR_RETURN(
      TryResult result,
      ExecuteTry(request, plan, control, state_->contexts, crew, &tracer));
  if (std::holds_alternative<record::Fault>(result)) return result;
  auto& response = std::get<v1::CanonicalizeResponse>(result);
  if (!tracer.Finish()) {
    if (fuses) return absl::ResourceExhaustedError(kTooManySteps);
    response.mutable_trace()->set_not_stored_reason(kTooManySteps);
  } else if (traced) {
    *run.mutable_info() = DescribeRun(request, response);
    if (control.anonymous) Anonymize(*run.mutable_info());
    *response.mutable_trace() = InlineTrace(run, tracing, tracer.snapshots());
    if (control.record != nullptr) {
      *run.mutable_diagnostics() = response.diagnostics();
      *run.mutable_recoveries() = response.recoveries();
      *run.mutable_plan() = plan;
      run.mutable_plan()->clear_plain();
      std::move(leave_empty).Cancel();
    }
  }
  return result;
}

absl::StatusOr<Snapshots> Engine::Replay(const record::Run& run,
                                         const SnapshotRequest& wanted,
                                         const RunControl& control) {
  const absl::Time patience = absl::Now() + kReplayPatience;
  record::Plan plan = run.plan();
  plan.set_plain(true);
  const Crew alone(state_->helpers, /*size=*/1);
  bool same_output = false;
  for (int attempt = 0;
       attempt < kMinReplays || (same_output && absl::Now() < patience);
       ++attempt) {
    record::Run again;
    Tracer tracer(run.request(), wanted, again);
    CANON_ASSIGN_OR_RETURN(const TryResult result,
                           ExecuteTry(run.request(), plan, control,
                                      state_->contexts, alone, &tracer));
    if (std::holds_alternative<record::Fault>(result)) continue;

    Snapshots& snapshots = tracer.snapshots();
    const int common = CountCommonSteps(run, again, /*same_input=*/true);
    const bool same_steps =
        (common == run.steps_size() && common == again.steps_size()) ||
        (!snapshots.empty() && snapshots.rbegin()->first <= common);
    same_output = tracer.Finish() && again.output_text() == run.output_text();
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
      kVersion, MlirVersion(), run.info().version(),
      run.info().mlir_version()));
}

absl::StatusOr<v1::ListPatternsResponse> Engine::ListPatterns(
    const v1::ListPatternsRequest& request) {
  return state_->catalog().List(request);
}

absl::StatusOr<v1::ListPassesResponse> Engine::ListPasses(
    const v1::ListPassesRequest& request) {
  return canon::ListPasses(request);
}

std::vector<std::string> Engine::Dialects() const {
  const auto names = state_->registry.getDialectNames();
  return {names.begin(), names.end()};
}

void Engine::RunOnEachHelper(const std::function<void()>& chore) {
  const unsigned count = state_->helpers.getMaxConcurrency();
  std::latch all_busy(count);  // So that no thread takes two.
  llvm::ThreadPoolTaskGroup group(state_->helpers);
  for (unsigned i = 0; i < count; ++i) {
    group.async([&] {
      all_busy.arrive_and_wait();
      chore();
    });
  }
}

int Engine::MaxThreads() {
  // More gain little, as the printer takes one.
  constexpr unsigned kMost = 8;
  return static_cast<int>(
      std::min(llvm::hardware_concurrency().compute_thread_count(), kMost));
}

std::string Engine::MlirVersion() { return LLVM_VERSION_STRING; }

}  // namespace canon
