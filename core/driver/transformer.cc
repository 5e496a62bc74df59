#include "core/driver/transformer.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/check/checker.h"
#include "core/compat/canonicalizer.h"
#include "core/ir/dialects.h"
#include "core/parallel/functions.h"
#include "core/passes/conversion_search.h"
#include "core/passes/runner.h"
#include "core/passes/settled_functions.h"
#include "core/recovery/cycle_guard.h"
#include "core/recovery/pass_faults.h"
#include "core/recovery/progress_observer.h"
#include "core/recovery/step_verifier.h"
#include "llvm/ADT/StringExtras.h"

namespace canon {
namespace {

constexpr int kMaxListedRecoveries = 1000;

v1::Limit ToLimit(Ending ending) {
  switch (ending) {
    case Ending::kMaxIterations:
      return v1::LIMIT_MAX_ITERATIONS;
    case Ending::kMaxNumRewrites:
      return v1::LIMIT_MAX_NUM_REWRITES;
    case Ending::kStopAfterStep:
      return v1::LIMIT_STOP_AFTER_STEP;
    case Ending::kConverged:
    case Ending::kStoppedByObserver:
      return v1::LIMIT_UNSPECIFIED;
  }
  llvm_unreachable("unknown ending");
}

bool HasOnlyUpstreamDialects(mlir::MLIRContext& context) {
  return llvm::all_of(context.getLoadedDialects(),
                      [](const mlir::Dialect* each) {
                        return IsUpstreamDialect(each->getNamespace());
                      });
}

// Whoever watches attempts, or the whole IR between steps, must see them all.
bool MaySkipSettled(const Job& job, const record::Plan& plan,
                    const Environment& environment, const Tracer* tracer) {
  return job.pipeline &&
         llvm::count_if(PassesOf(job.pipeline->root),
                        std::mem_fn(&PipelineElement::is_canonicalize)) > 1 &&
         job.rewrite.stop_after_step == kNoLimit && job.pdl_patterns.empty() &&
         plan.faults().empty() && !plan.has_search() &&
         !job.checks_rewrites() && environment.hooks.observer == nullptr &&
         (tracer == nullptr || tracer->records_only_steps());
}

void SuggestPasses(const ConversionFailure& failure, Diagnostics& diagnostics) {
  if (!failure.unhandled) return;
  const std::vector<std::string> passes =
      FindPassesThatConvert(*failure.unhandled);
  if (passes.empty()) return;
  diagnostics.Add(v1::SEVERITY_NOTE, failure.location,
                  "there is a pattern for '" +
                      failure.unhandled->getStringRef().str() + "' in " +
                      llvm::join(passes, " and in "));
}

}  // namespace

// These watch the transformation of one module.
struct Transformer::Guards {
  CycleGuard cycles;
  PassFaults passes;
  ProgressObserver progress;
  StepVerifier verifier;
  std::optional<check::Checker> checker = {};
  llvm::SmallVector<Observer*, 10> all_observers = {};
};

Transformer::Transformer(const Job& job, const record::Plan& plan,
                         const Environment& environment, Strategy& strategy,
                         Tracer* tracer, Diagnostics& diagnostics)
    : job_(job),
      plan_(plan),
      environment_(environment),
      strategy_(strategy),
      tracer_(tracer),
      diagnostics_(diagnostics),
      may_skip_settled_(MaySkipSettled(job, plan, environment, tracer)),
      interrupter_(environment.interruption),
      skip_list_(plan, job.is_strict, job.input.bytes.size(), diagnostics),
      check_log_(job.check_rewrites, diagnostics) {
  if (job.pipeline && HasOtherPasses(*job.pipeline))
    filter_usage_.emplace(job.rewrite.filter.disabled);
}

// mlir-opt freezes its patterns before it reads a transform script, so the
// dialects that only a script loads bring no patterns.
ModuleResult Transformer::Prepare(Context& context) {
  if (!job_.pipeline) LoadCanonicalizerDialects(context.mlir());
  auto extra = CompilePatterns(job_.pdl_patterns, context.mlir());
  if (mlir::failed(extra)) return v1::OUTCOME_INVALID_ATTACHMENT;
  context.patterns(*std::move(extra));
  return LoadScripts(context.mlir());
}

ModuleResult Transformer::LoadScripts(mlir::MLIRContext& context) {
  return mlir::succeeded(LoadTransformScripts(job_.transform_scripts, context))
             ? v1::OUTCOME_OK
             : v1::OUTCOME_INVALID_ATTACHMENT;
}

ModuleResult Transformer::Transform(Context& context, Module& module,
                                    uint32_t index) {
  return Guard(module, index, [&](Guards& guards) {
    if (!job_.pipeline) return RunCanonicalizer(context, module, guards);
    return RunPasses(
        module, guards,
        [&](Stepper& stepper, const PipelineHooks& hooks) {
          return RunPipeline(*job_.pipeline, module.op(), stepper, hooks);
        },
        &context);
  });
}

ModuleResult Transformer::Transform(mlir::PassManager& manager,
                                    const ActionHandler& handler,
                                    Module& module, uint32_t index) {
  return Guard(module, index, [&](Guards& guards) {
    return RunPasses(
        module, guards,
        [&](Stepper& stepper, PipelineHooks& hooks) {
          hooks.action_handler = handler;
          return RunPassManager(manager, module.root(), stepper, hooks);
        },
        /*context=*/nullptr);
  });
}

ModuleResult Transformer::Guard(
    Module& module, uint32_t index,
    llvm::function_ref<ModuleResult(Guards&)> transform) {
  const bool searches =
      plan_.has_search() && plan_.search().symptom().module() == index;
  const auto write = [&] {
    std::string dropped;
    return module.Write(job_.output.format, dropped);
  };
  Guards guards = {
      .cycles = CycleGuard(job_.rewrite),
      .passes = PassFaults(plan_, index, environment_.progress, diagnostics_),
      .progress = ProgressObserver(environment_.progress, skip_list_),
      .verifier = StepVerifier(environment_.progress,
                               searches ? &plan_.search() : nullptr, write)};
  auto& observers = guards.all_observers = {&interrupter_};
  if (Observer* own = environment_.hooks.observer) observers.push_back(own);
  if (Observer* own = strategy_.observer()) observers.push_back(own);
  if (filter_usage_ && !filter_usage_->unused().empty())
    observers.push_back(&*filter_usage_);
  if (tracer_ != nullptr) observers.append(tracer_->BeginModule(module));
  if (job_.pipeline) observers.push_back(&guards.passes);
  observers.append({&skip_list_, &guards.cycles, &guards.progress});
  check_log_.BeginModule();
  if (job_.checks_rewrites())
    observers.push_back(
        &guards.checker.emplace(plan_, environment_.progress, check_log_));
  observers.push_back(&guards.verifier);

  ModuleResult result = transform(guards);
  if (tracer_ != nullptr) tracer_->EndModule();
  if (ModuleResult fault = FindFault(guards); !IsOk(fault)) return fault;
  if (const std::optional<v1::Cause> cause = guards.passes.cause()) {
    return cause == v1::CAUSE_INVALID_IR ? v1::OUTCOME_INVALID_OUTPUT
                                         : v1::OUTCOME_CRASHED;
  }
  if (const auto& error = guards.verifier.invalid_element();
      error && IsOk(result)) {
    record::Fault fault =
        environment_.progress.Here(v1::CAUSE_INVALID_IR, *error);
    fault.set_is_invalid_element(true);
    return fault;
  }
  return result;
}

ModuleResult Transformer::RunCanonicalizer(Context& context, Module& module,
                                           Guards& guards) {
  const std::optional<RewriteResult> rewrite =
      strategy_.Canonicalize(module.op(), context.patterns(), numbering_, [&] {
        return Rewrite(module.op(), context.patterns(), job_.rewrite,
                       numbering_, guards.all_observers);
      });
  if (!rewrite) return RetrySerially();
  return Conclude(*rewrite, module.op(), job_.rewrite, guards);
}

ModuleResult Transformer::RunPasses(Module& module, Guards& guards,
                                    RunManager run, Context* context) {
  Stepper stepper(module.root(), job_.rewrite, numbering_,
                  guards.all_observers);
  ProgressMarker& progress = environment_.progress;
  // The pass manager runs a pass on the remaining functions even after it has
  // failed on one. Only an outcome lets that go on.
  ModuleResult result = v1::OUTCOME_OK;
  const auto note = [&](ModuleResult next) {
    if (!IsOk(next)) result = std::move(next);
    return mlir::success(IsOk(result));
  };
  SettledFunctions settled(stepper.ids());
  const auto before_pass = [&](const PassRun& pass,
                               const PipelineElement* ours) {
    if (!strategy_.Admits(pass)) return false;
    if (ours != nullptr && may_skip_settled_ &&
        AllowsRewritingByFunction(ours->rewrite) &&
        HasOnlyUpstreamDialects(context->mlir()) && IsOk(result)) {
      settled.Hide(pass.op, context->patterns(), ours->options);
    } else {
      settled.BeforeOtherPass(pass.op);
    }
    return true;
  };
  const auto canonicalize = [&](mlir::Operation* root,
                                const PipelineElement& pass) {
    if (!std::holds_alternative<v1::Outcome>(result)) return mlir::failure();
    const int64_t steps = stepper.steps();
    const size_t complaints = CountComplaints();
    const RewriteResult rewrite =
        Rewrite(stepper, root, context->patterns(), pass.rewrite);
    settled.Restore(rewrite.is_settled && CountComplaints() == complaints);
    if (mlir::failed(note(Conclude(rewrite, root, pass.rewrite, guards))))
      return mlir::failure();
    // The input is valid, and a last verification covers an unreported change.
    if (stepper.steps() == steps) return mlir::success();
    // The pass manager would only fail on invalid IR, where we can leave out
    // the step that is to blame.
    progress.Enter(record::PHASE_VERIFY_OUTPUT);
    if (const std::optional<std::string> error = FindVerifierError(root)) {
      return note(progress.Here(v1::CAUSE_INVALID_IR, *error));
    }
    progress.Enter(record::PHASE_REWRITE);
    return mlir::success();
  };
  // A test that expects diagnostics wants MLIR's own, and nothing else.
  const bool expects_diagnostics =
      job_.input.verify_diagnostics != v1::VERIFY_DIAGNOSTICS_UNSPECIFIED;
  std::optional<ConversionFailure> failed_conversion;
  const auto explain = [&](const ConversionFailure& failure) {
    if (expects_diagnostics) return;
    diagnostics_.Add(v1::SEVERITY_NOTE, failure.location, failure.explanation);
    failed_conversion = failure;
  };
  const auto search = [&](const std::string& error) {
    // Whoever asks for the IR after a failure wants to see it as it is.
    if (expects_diagnostics || job_.HasFlag("--mlir-print-ir-after-failure") ||
        job_.WantsCrashReproducer())
      return;
    progress.Enter(record::PHASE_VERIFY_OUTPUT);
    result = progress.Here(v1::CAUSE_INVALID_IR, error);
    stepper.Stop();
  };
  const auto mark_verification = [&](bool begins) {
    // The step verifier has already found the step that is to blame.
    if (guards.verifier.fault()) return;
    begins ? progress.Enter(record::PHASE_VERIFY_OUTPUT) : progress.Resume();
  };
  const auto prepare = [&] {
    return note(context != nullptr ? Prepare(*context)
                                   : LoadScripts(*module.root()->getContext()));
  };
  PipelineHooks hooks = {
      .prepare = prepare,
      .before_pass = before_pass,
      .canonicalize = canonicalize,
      .on_use = environment_.on_use,
      .on_failed_conversion = explain,
      .on_invalid_ir = search,
      .on_nested_verification = mark_verification,
      .shows_locations =
          job_.HasFlag("--mlir-print-ir-") || job_.WantsCrashReproducer(),
      .output_has_locations =
          job_.output.format.has_locations() || !job_.arguments.empty(),
      .has_files = !job_.files.empty()};
  const absl::StatusOr<bool> succeeded = run(stepper, hooks);
  if (!succeeded.ok()) return succeeded.status();
  if (failed_conversion) SuggestPasses(*failed_conversion, diagnostics_);
  if (stepper.stopped()) NoteEnding(*stepper.stopped());
  return IsOk(result) && !*succeeded ? v1::OUTCOME_PASS_FAILED : result;
}

// Accounts for one canonicalization.
ModuleResult Transformer::Conclude(const RewriteResult& rewrite,
                                   mlir::Operation* root,
                                   const RewriteOptions& options,
                                   const Guards& guards) {
  iterations_ += rewrite.iterations;
  NoteEnding(rewrite.ending);
  if (!rewrite.ran_out_of_iterations) return FindFault(guards);
  diagnostics_.Add(
      options.test_convergence ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING,
      root->getLoc(),
      absl::StrFormat("did not converge within max-iterations=%d",
                      rewrite.iterations));
  return options.test_convergence ? v1::OUTCOME_NOT_CONVERGED : v1::OUTCOME_OK;
}

// Returns the reason why an observer stopped the rewrite, if one did.
ModuleResult Transformer::FindFault(const Guards& guards) const {
  if (!interrupter_.status().ok()) return interrupter_.status();
  if (const std::optional<AttemptKey>& culprit = guards.cycles.culprit()) {
    return environment_.progress.Blame(*culprit, v1::CAUSE_CYCLE);
  }
  if (guards.verifier.fault()) return *guards.verifier.fault();
  if (guards.checker && guards.checker->fault())
    return *guards.checker->fault();
  return v1::OUTCOME_OK;
}

void Transformer::NoteEnding(Ending ending) {
  if (limit_) return;
  if (skip_list_.gave_up()) {
    limit_ = v1::LIMIT_RECOVERIES;
  } else if (ending != Ending::kConverged) {
    limit_ = ToLimit(ending);
  }
}

void Transformer::Finish() {
  if (!filter_usage_ || limit_) return;
  for (const Selection& each : filter_usage_->unused()) {
    diagnostics_.Add(v1::SEVERITY_WARNING, Position(),
                     "disable-patterns: '" + each.entries().front() +
                         "' matched nothing that a pass was about to try");
  }
}

void Transformer::Summarize(v1::CanonicalizeResponse& response) {
  v1::Summary& summary = *response.mutable_summary();
  summary.set_changed(numbering_.steps > numbering_.idle_steps);
  summary.set_converged(!limit_ && response.outcome() == v1::OUTCOME_OK);
  summary.set_stopped_by(limit_.value_or(v1::LIMIT_UNSPECIFIED));
  summary.set_iterations(iterations_);
  summary.set_steps(numbering_.steps);
  summary.set_recoveries(std::ssize(skip_list_.recoveries()));
  if (job_.checks_rewrites()) {
    *summary.mutable_checks() = check_log_.Summarize(skip_list_.recoveries());
    if (tracer_ != nullptr) tracer_->SetChecks(check_log_.checks());
  }
  for (v1::Recovery& recovery : skip_list_.recoveries()) {
    if (response.recoveries_size() == kMaxListedRecoveries) break;
    *response.add_recoveries() = std::move(recovery);
  }
}

}  // namespace canon
