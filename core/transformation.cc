#include "core/transformation.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "core/parallel/functions.h"
#include "core/passes/attachments.h"
#include "core/passes/runner.h"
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
  Transformation(TryState& state, Context& context, Module& module)
      : state_(state),
        context_(context),
        module_(module),
        cycles_(state.settings.whole.rewrite),
        auditor_(state.beacon, SearchOf(state), [this] {
          std::string dropped;
          return Write(/*tracer=*/nullptr, dropped);
        }) {}

  v1::Outcome Execute();

 private:
  static const record::Search* SearchOf(const TryState& state) {
    const bool applies = state.plan.has_search() &&
                         state.plan.search().symptom().module() == state.module;
    return applies ? &state.plan.search() : nullptr;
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

  TryState& state_;
  Context& context_;
  Module& module_;
  CycleGuard cycles_;
  Auditor auditor_;
  v1::Outcome outcome_ = v1::OUTCOME_OK;
};

v1::Outcome Transformation::Execute() {
  if (!state_.settings.pipeline &&
      mlir::failed(state_.phases.In(record::PHASE_SETUP,
                                    [this] { return Prepare(); }))) {
    return outcome_;
  }
  state_.phases.In(record::PHASE_REWRITE, [this] { TakeSteps(); });
  if (state_.tracer != nullptr) state_.tracer->EndModule();
  NoteFaults();
  if (state_.skipper.stopped_at_pass()) return v1::OUTCOME_CRASHED;
  if (outcome_ != v1::OUTCOME_OK || state_.IsCutShort()) return outcome_;

  if (state_.takes_shortcuts && state_.crew.size() > 1 &&
      !auditor_.found_flaw() && !state_.skipper.failed()) {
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
          Write(state_.tracer, *state_.response.mutable_output()));
    if (job == 1) {
      return !state_.phases.Beside(record::PHASE_VERIFY_OUTPUT, [this] {
        return auditor_.CheckOutput(module_.op());
      });
    }
    if (state_.tracer != nullptr && state_.control.while_printing)
      state_.control.while_printing();
    return true;
  };
  state_.phases.In(record::PHASE_PRINT, [&] {
    state_.TakeShortcut(context_, [&] { return state_.crew.All(3, work); });
  });
}

void Transformation::CheckAndWrite() {
  std::optional<std::string> complaint =
      state_.phases.In(record::PHASE_VERIFY_OUTPUT,
                       [this] { return auditor_.CheckOutput(module_.op()); });
  if (!complaint && state_.skipper.failed()) {
    outcome_ = v1::OUTCOME_FAULTY_REWRITE;
    return;
  }
  if (!complaint && mlir::failed(state_.phases.In(record::PHASE_PRINT, [this] {
        return Write(state_.tracer, *state_.response.mutable_output());
      }))) {
    complaint = "it cannot be written as bytecode";
  }
  if (complaint)
    state_.fault = state_.beacon.Here(v1::CAUSE_INVALID_IR, *complaint);
}

// mlir-opt freezes its patterns before it reads a transform script, so the
// dialects that only a script loads bring none.
mlir::LogicalResult Transformation::Prepare() {
  auto extra = CompilePatterns(state_.request, context_.mlir());
  if (mlir::succeeded(extra)) {
    context_.patterns(*std::move(extra));
    if (mlir::succeeded(
            LoadTransformScripts(state_.request, context_.mlir()))) {
      return mlir::success();
    }
  }
  outcome_ = v1::OUTCOME_INVALID_ATTACHMENT;
  return mlir::failure();
}

void Transformation::TakeSteps() {
  llvm::SmallVector<Observer*, 8> observers = {&state_.interrupter};
  if (state_.control.observer != nullptr)
    observers.push_back(state_.control.observer);
  if (state_.tracer != nullptr) {
    observers.append(state_.tracer->BeginModule(
        module_, state_.source.is_bytecode(), state_.parse_name));
  }
  if (GoesByFunction()) return TakeStepsByFunction();
  observers.append({&state_.skipper, &cycles_, &auditor_});
  const Settings& settings = state_.settings;
  Stepper stepper(module_.op(), settings.whole.rewrite, state_.numbering,
                  observers);
  if (settings.pipeline) {
    RunPasses(*settings.pipeline, stepper);
  } else {
    Canonicalize(stepper, module_.op(), settings.whole);
  }
}

bool Transformation::GoesByFunction() {
  // Even a fold that fails can reorder a value's uses, and bytecode keeps their
  // order. So it would show that a settled function skips iterations.
  return state_.takes_shortcuts && !state_.settings.pipeline &&
         !state_.request.output_options().emit_bytecode() &&
         (state_.tracer == nullptr || state_.tracer->TakesParts()) &&
         CanRewriteByFunction(module_.op(), context_.patterns(),
                              state_.settings.whole.rewrite);
}

void Transformation::TakeStepsByFunction() {
  // To the end, since a step's harm may show only later.
  state_.beacon.set_on_shortcut(true);
  const auto interruption = [this] {
    state_.beacon.Enter(record::PHASE_REWRITE);  // A sign of life.
    return state_.control.interruption ? state_.control.interruption()
                                       : absl::OkStatus();
  };
  const Stage& stage = state_.settings.whole;
  std::optional<RewriteResult> result;
  if (state_.TakeShortcut(context_, [&] {
        result = RewriteByFunction(module_.op(),
                                   {context_.patterns(), stage.rewrite,
                                    state_.crew, interruption, state_.tracer},
                                   state_.numbering);
        return result.has_value();
      })) {
    NoteResult(result.value_or(RewriteResult()), module_.op(), stage);
  }
  state_.interrupter.Poll().IgnoreError();
}

void Transformation::RunPasses(const Pipeline& pipeline, Stepper& stepper) {
  const auto canonicalize = [&](mlir::Operation* root, const Stage& stage) {
    if (state_.IsCutShort()) return mlir::failure();
    Canonicalize(stepper, root, stage);
    NoteFaults();
    if (outcome_ != v1::OUTCOME_OK || state_.IsCutShort())
      return mlir::failure();
    // The pass manager would only fail, where a step can be left out.
    state_.beacon.Enter(record::PHASE_VERIFY_OUTPUT);
    if (const std::optional<std::string> complaint = Auditor::Verify(root)) {
      state_.fault = state_.beacon.Here(v1::CAUSE_INVALID_IR, *complaint);
    }
    state_.beacon.Enter(record::PHASE_REWRITE);
    return mlir::failure(state_.IsCutShort());
  };
  const absl::StatusOr<bool> succeeded = RunPipeline(
      pipeline, module_.op(), stepper,
      {.prepare = [this] { return Prepare(); }, .canonicalize = canonicalize});
  state_.status.Update(succeeded.status());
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
  v1::Summary& summary = *state_.response.mutable_summary();
  summary.set_iterations(summary.iterations() + result.iterations);
  NoteLimit(result.ending);
  if (!result.ran_out_of_iterations) return;
  const bool fails = stage.config.test_convergence();
  state_.diagnostics.Add(
      fails ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING, root->getLoc(),
      absl::StrFormat("did not converge within max-iterations=%d",
                      result.iterations));
  if (fails) outcome_ = v1::OUTCOME_NOT_CONVERGED;
}

void Transformation::NoteLimit(Ending ending) {
  v1::Summary& summary = *state_.response.mutable_summary();
  if (!summary.converged() ||
      (ending == Ending::kConverged && !state_.skipper.gave_up()))
    return;
  summary.set_converged(false);
  summary.set_stopped_by(state_.skipper.gave_up() ? v1::LIMIT_RECOVERIES
                                                  : ToLimit(ending));
}

void Transformation::NoteFaults() {
  state_.status.Update(state_.interrupter.status());
  if (cycles_.culprit()) {
    state_.fault = state_.beacon.Blame(*cycles_.culprit(), v1::CAUSE_CYCLE);
  } else if (auditor_.fault()) {
    state_.fault = auditor_.fault();
  }
}

mlir::LogicalResult Transformation::Write(Tracer* tracer, std::string& output) {
  const v1::OutputOptions& options = state_.request.output_options();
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

v1::Outcome Transform(TryState& state, Context& context, Module& module) {
  return Transformation(state, context, module).Execute();
}

}  // namespace canon
