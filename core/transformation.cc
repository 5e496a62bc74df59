#include "core/transformation.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "core/ir/input_name.h"
#include "core/parallel/functions.h"
#include "core/parallel/shortcut.h"
#include "core/pipeline/attachments.h"
#include "core/pipeline/runner.h"
#include "core/recovery/auditor.h"
#include "core/recovery/cycle_guard.h"
#include "core/rewrite/rewrite.h"

namespace canon {
namespace {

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

class Transformation {
 public:
  Transformation(RunState& run, Context& context, Module& module)
      : run_(run),
        context_(context),
        module_(module),
        cycles_(run.settings.whole.rewrite),
        auditor_(run.beacon, SearchOf(run), [this] {
          std::string dropped;
          return Write(/*tracer=*/nullptr, dropped);
        }) {}

  v1::Outcome Execute();

 private:
  static const record::Search* SearchOf(const RunState& run) {
    const bool applies = run.plan.has_search() &&
                         run.plan.search().symptom().module() == run.module;
    return applies ? &run.plan.search() : nullptr;
  }

  mlir::LogicalResult Prepare();
  void TakeSteps();
  bool GoesByFunction();
  void TakeStepsByFunction();
  void RunPasses(const Pipeline& pipeline, Stepper& stepper);
  void Canonicalize(Stepper& stepper, mlir::Operation* root,
                    const Stage& stage);
  void NoteResult(const RewriteResult& result, mlir::Operation* root,
                  const Stage& stage);
  void NoteLimit(Ending ending);
  void NoteFaults();
  void CheckAndWrite();
  void CheckWhileWriting();
  mlir::LogicalResult Write(Tracer* tracer, std::string& output);

  RunState& run_;
  Context& context_;
  Module& module_;
  CycleGuard cycles_;
  Auditor auditor_;
  v1::Outcome outcome_ = v1::OUTCOME_OK;
};

v1::Outcome Transformation::Execute() {
  if (!run_.settings.pipeline &&
      mlir::failed(
          run_.phases.In(record::PHASE_SETUP, [this] { return Prepare(); }))) {
    return outcome_;
  }
  run_.phases.In(record::PHASE_REWRITE, [this] { TakeSteps(); });
  if (run_.tracer != nullptr) run_.tracer->EndModule();
  NoteFaults();
  if (run_.skipper.stopped_at_pass()) return v1::OUTCOME_CRASHED;
  if (outcome_ != v1::OUTCOME_OK || run_.IsCutShort()) return outcome_;

  if (run_.takes_shortcuts && run_.crew.size() > 1 && !auditor_.found_flaw() &&
      !run_.skipper.failed()) {
    CheckWhileWriting();
  } else {
    CheckAndWrite();
  }
  return outcome_;
}

void Transformation::CheckWhileWriting() {
  const auto work = [this](size_t job) {
    if (job == 0)
      return mlir::succeeded(
          Write(run_.tracer, *run_.response.mutable_output()));
    if (job == 1) {
      return !run_.phases.Beside(record::PHASE_VERIFY_OUTPUT, [this] {
        return auditor_.CheckOutput(module_.op());
      });
    }
    if (run_.tracer != nullptr && run_.control.while_printing)
      run_.control.while_printing();
    return true;
  };
  run_.phases.In(record::PHASE_PRINT, [&] {
    run_.TakeShortcut(context_, [&] { return run_.crew.All(3, work); });
  });
}

void Transformation::CheckAndWrite() {
  std::optional<std::string> complaint =
      run_.phases.In(record::PHASE_VERIFY_OUTPUT,
                     [this] { return auditor_.CheckOutput(module_.op()); });
  if (!complaint && run_.skipper.failed()) {
    outcome_ = v1::OUTCOME_FAULTY_REWRITE;
    return;
  }
  if (!complaint && mlir::failed(run_.phases.In(record::PHASE_PRINT, [this] {
        return Write(run_.tracer, *run_.response.mutable_output());
      }))) {
    complaint = "it cannot be written as bytecode";
  }
  if (complaint)
    run_.fault = run_.beacon.Here(v1::CAUSE_INVALID_IR, *complaint);
}

// mlir-opt freezes its patterns before it reads a transform script, so the
// dialects that only a script loads bring none.
mlir::LogicalResult Transformation::Prepare() {
  auto extra = CompilePatterns(run_.request, context_.mlir());
  if (mlir::succeeded(extra)) {
    context_.patterns(*std::move(extra));
    if (mlir::succeeded(LoadTransformScripts(run_.request, context_.mlir()))) {
      return mlir::success();
    }
  }
  outcome_ = v1::OUTCOME_INVALID_ATTACHMENT;
  return mlir::failure();
}

void Transformation::TakeSteps() {
  llvm::SmallVector<Observer*, 8> observers = {&run_.interrupter};
  if (run_.control.observer != nullptr)
    observers.push_back(run_.control.observer);
  if (run_.tracer != nullptr) {
    observers.append(run_.tracer->BeginModule(
        module_, run_.source.is_bytecode(), run_.parse_name));
  }
  if (GoesByFunction()) return TakeStepsByFunction();
  observers.append({&run_.skipper, &cycles_, &auditor_});
  const Settings& settings = run_.settings;
  Stepper stepper(module_.op(), settings.whole.rewrite, run_.numbering,
                  observers);
  if (settings.pipeline) {
    RunPasses(*settings.pipeline, stepper);
  } else {
    Canonicalize(stepper, module_.op(), settings.whole);
  }
}

bool Transformation::GoesByFunction() {
  return run_.takes_shortcuts && !run_.settings.pipeline &&
         (run_.tracer == nullptr || run_.tracer->TakesParts()) &&
         CanRewriteByFunction(module_.op(), context_.patterns(),
                              run_.settings.whole.rewrite);
}

void Transformation::TakeStepsByFunction() {
  // To the end, since a step's harm may show only later.
  run_.beacon.set_on_shortcut(true);
  const auto interruption = [this] {
    run_.beacon.Enter(record::PHASE_REWRITE);  // A sign of life.
    return run_.control.interruption ? run_.control.interruption()
                                     : absl::OkStatus();
  };
  const Stage& stage = run_.settings.whole;
  std::optional<RewriteResult> result;
  if (run_.TakeShortcut(context_, [&] {
        result = RewriteByFunction(module_.op(),
                                   {context_.patterns(), stage.rewrite,
                                    run_.crew, interruption, run_.tracer},
                                   run_.numbering);
        return result.has_value();
      })) {
    NoteResult(result.value_or(RewriteResult()), module_.op(), stage);
  }
  run_.interrupter.Poll().IgnoreError();
}

void Transformation::RunPasses(const Pipeline& pipeline, Stepper& stepper) {
  const auto canonicalize = [&](mlir::Operation* root, const Stage& stage) {
    if (run_.IsCutShort()) return mlir::failure();
    Canonicalize(stepper, root, stage);
    NoteFaults();
    if (outcome_ != v1::OUTCOME_OK || run_.IsCutShort()) return mlir::failure();
    // The pass manager would only fail, where a step can be left out.
    run_.beacon.Enter(record::PHASE_VERIFY_OUTPUT);
    if (const std::optional<std::string> complaint = Auditor::Verify(root)) {
      run_.fault = run_.beacon.Here(v1::CAUSE_INVALID_IR, *complaint);
    }
    run_.beacon.Enter(record::PHASE_REWRITE);
    return mlir::failure(run_.IsCutShort());
  };
  const absl::StatusOr<bool> succeeded = RunPipeline(
      pipeline, module_.op(), stepper,
      {.prepare = [this] { return Prepare(); }, .canonicalize = canonicalize});
  run_.status.Update(succeeded.status());
  if (stepper.stopped()) NoteLimit(*stepper.stopped());
  if (!succeeded.value_or(false) && outcome_ == v1::OUTCOME_OK) {
    outcome_ = v1::OUTCOME_PASS_FAILED;
  }
}

void Transformation::Canonicalize(Stepper& stepper, mlir::Operation* root,
                                  const Stage& stage) {
  NoteResult(Rewrite(stepper, root, context_.patterns(), stage.rewrite), root,
             stage);
}

void Transformation::NoteResult(const RewriteResult& result,
                                mlir::Operation* root, const Stage& stage) {
  v1::Summary& summary = *run_.response.mutable_summary();
  summary.set_iterations(summary.iterations() + result.iterations);
  NoteLimit(result.ending);
  if (!result.ran_out_of_iterations) return;
  const bool fails = stage.config.test_convergence();
  run_.diagnostics.Add(
      fails ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING, root->getLoc(),
      absl::StrFormat("did not converge within max-iterations=%d",
                      result.iterations));
  if (fails) outcome_ = v1::OUTCOME_NOT_CONVERGED;
}

void Transformation::NoteLimit(Ending ending) {
  v1::Summary& summary = *run_.response.mutable_summary();
  if (!summary.converged() ||
      (ending == Ending::kConverged && !run_.skipper.gave_up()))
    return;
  summary.set_converged(false);
  summary.set_stopped_by(run_.skipper.gave_up() ? v1::LIMIT_RECOVERIES
                                                : ToLimit(ending));
}

void Transformation::NoteFaults() {
  run_.status.Update(run_.interrupter.status());
  if (cycles_.culprit()) {
    run_.fault = run_.beacon.Blame(*cycles_.culprit(), v1::CAUSE_CYCLE);
  } else if (auditor_.fault()) {
    run_.fault = auditor_.fault();
  }
}

mlir::LogicalResult Transformation::Write(Tracer* tracer, std::string& output) {
  const v1::OutputOptions& options = run_.request.output_options();
  if (options.emit_bytecode()) {
    if (mlir::failed(module_.WriteBytecode(output))) return mlir::failure();
    if (tracer != nullptr) tracer->PrintOutput(module_);
  } else if (tracer != nullptr) {
    output.append(tracer->PrintOutput(module_));
  } else {
    module_.Print(options, output);
  }
  return mlir::success();
}

}  // namespace

RunState::RunState(const v1::CanonicalizeRequest& request,
                   const Settings& settings, const record::Plan& plan,
                   const RunControl& control, const Crew& crew, Tracer* tracer)
    : request(request),
      settings(settings),
      plan(plan),
      control(control),
      crew(crew),
      tracer(tracer),
      beacon(control.beacon != nullptr ? *control.beacon : own_beacon),
      phases(beacon),
      input_name(control.anonymous ? kAnonymousInput : InputName(request)),
      parse_name(settings.uses_locations ? input_name : kAnonymousInput),
      source(request.input()),
      diagnostics(source, input_name),
      interrupter(control.interruption),
      skipper(plan, settings.whole.config.strict(), request.input().size(),
              diagnostics, response) {}

bool RunState::TakeShortcut(Context& context, llvm::function_ref<bool()> work) {
  const Shortcut shortcut(crew, context.mlir(), beacon);
  const size_t earlier_diagnostics = diagnostics.size();
  if (work() && diagnostics.size() == earlier_diagnostics) return true;
  fault = beacon.Here(v1::CAUSE_UNSPECIFIED, /*detail=*/"");
  return false;
}

v1::Outcome Transform(RunState& run, Context& context, Module& module) {
  return Transformation(run, context, module).Execute();
}

}  // namespace canon
