#include "core/run.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "core/config.h"
#include "core/ir/diagnostics.h"
#include "core/ir/footprint.h"
#include "core/ir/input_name.h"
#include "core/ir/module.h"
#include "core/ir/nesting.h"
#include "core/ir/source.h"
#include "core/phases.h"
#include "core/recovery/auditor.h"
#include "core/recovery/cycle_guard.h"
#include "core/recovery/fault.h"
#include "core/recovery/skipper.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/rewrite.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/ToolUtilities.h"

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

class Run {
 public:
  Run(const v1::CanonicalizeRequest& request, const RewriteOptions& options,
      const record::Plan& plan, const RunControl& control,
      ContextPool& contexts, Tracer* tracer)
      : request_(request),
        options_(options),
        plan_(plan),
        control_(control),
        contexts_(contexts),
        tracer_(tracer),
        beacon_(control.beacon != nullptr ? *control.beacon : own_beacon_),
        phases_(beacon_),
        input_name_(control.anonymous ? kAnonymousInput : InputName(request)),
        parse_name_(EmitsLocations(request.output_options()) ? input_name_
                                                             : kAnonymousInput),
        source_(request.input()),
        diagnostics_(source_, input_name_),
        interrupter_(control.interruption),
        skipper_(plan, request, diagnostics_, response_) {}

  absl::StatusOr<TryResult> Execute();

 private:
  void ProcessModules();

  // The outcomes that these return mean nothing once the try is cut short.
  v1::Outcome ProcessModule(llvm::StringRef piece);
  // Returns nothing if a new context might have treated `piece` differently.
  std::optional<v1::Outcome> ProcessIn(std::unique_ptr<Context> context,
                                       llvm::StringRef piece);
  std::optional<v1::Outcome> RunPhases(Context& context, llvm::StringRef piece);
  v1::Outcome RewriteAndWrite(Context& context, Module& module);
  v1::Outcome NoteEnding(const RewriteResult& result, mlir::Location location);
  mlir::LogicalResult Write(Module& module, Tracer* tracer,
                            std::string& output);

  bool IsCutShort() const { return fault_ || !status_.ok(); }
  v1::Outcome RefuseNesting();
  Position StartOfModule(llvm::StringRef piece) const {
    return module_ == 0 ? Position() : source_.PositionOf(piece.begin());
  }

  // Returns whether the input is worth parsing.
  bool CheckEncoding();
  void Summarize();

  const v1::CanonicalizeRequest& request_;
  const RewriteOptions& options_;
  const record::Plan& plan_;
  const RunControl& control_;
  ContextPool& contexts_;
  Tracer* const tracer_;
  Beacon own_beacon_;
  Beacon& beacon_;
  Phases phases_;
  const std::string input_name_;
  const std::string parse_name_;
  const Source source_;
  Diagnostics diagnostics_;
  v1::CanonicalizeResponse response_;
  Interrupter interrupter_;
  Skipper skipper_;
  Numbering numbering_;
  uint32_t module_ = 0;  // Which of a split input.
  absl::Status status_;
  std::optional<record::Fault> fault_;
};

absl::StatusOr<TryResult> Run::Execute() {
  beacon_.BeginRun();
  response_.set_outcome(v1::OUTCOME_OK);
  response_.mutable_summary()->set_converged(true);
  if (CheckEncoding()) {
    ProcessModules();
  } else {
    response_.set_outcome(v1::OUTCOME_PARSE_FAILED);
  }
  CANON_RETURN_IF_ERROR(status_);
  if (fault_) return *std::move(fault_);
  beacon_.Enter(record::PHASE_FINISH);
  Summarize();
  return std::move(response_);
}

void Run::ProcessModules() {
  const Source::Pieces pieces =
      source_.Split(request_.input_options().split_marker());
  for (const Position position : pieces.near_misses) {
    diagnostics_.Add(v1::SEVERITY_WARNING, position,
                     "near miss with file split marker");
  }
  const std::string separator = request_.output_options().has_split_marker()
                                    ? request_.output_options().split_marker()
                                    : mlir::kDefaultSplitMarker;
  for (; module_ < pieces.modules.size() && !IsCutShort(); ++module_) {
    if (module_ > 0) {
      status_ = interrupter_.Poll();
      if (!status_.ok()) return;
      response_.mutable_output()->append(separator + "\n");
      if (tracer_ != nullptr) tracer_->AppendOutputText(separator + "\n");
    }
    beacon_.BeginModule(module_);
    const size_t earlier_diagnostics = diagnostics_.size();
    const v1::Outcome outcome = ProcessModule(pieces.modules[module_]);
    // The bytecode reader, and a few parsers and verifiers, fail in silence.
    if (outcome != v1::OUTCOME_OK &&
        !diagnostics_.HasErrorSince(earlier_diagnostics)) {
      diagnostics_.Add(v1::SEVERITY_ERROR,
                       StartOfModule(pieces.modules[module_]),
                       source_.is_bytecode()
                           ? "the bytecode is damaged"
                           : "MLIR rejects this module, and gives no reason");
    }
    if (response_.outcome() == v1::OUTCOME_OK) response_.set_outcome(outcome);
  }
}

v1::Outcome Run::ProcessModule(llvm::StringRef piece) {
  for (const record::Fault& fault : plan_.faults()) {
    if (fault.module() != module_ || fault.phase() == record::PHASE_ATTEMPT) {
      continue;
    }
    diagnostics_.Add(v1::SEVERITY_ERROR, StartOfModule(piece),
                     DescribeFault(fault));
    return fault.cause() == v1::CAUSE_INVALID_IR ? v1::OUTCOME_INVALID_OUTPUT
                                                 : v1::OUTCOME_CRASHED;
  }

  std::optional<v1::Outcome> outcome;
  if (!source_.is_bytecode()) {
    if (NestsDeeperThan(piece, control_.max_nesting)) return RefuseNesting();
    const size_t earlier_diagnostics = diagnostics_.size();
    outcome = ProcessIn(phases_.In(record::PHASE_SETUP,
                                   [&] { return contexts_.TakeFor(piece); }),
                        piece);
    if (!outcome) diagnostics_.Truncate(earlier_diagnostics);
  }
  // A blank context always gives an outcome.
  while (!outcome) {
    outcome = ProcessIn(
        phases_.In(record::PHASE_SETUP, [&] { return contexts_.TakeBlank(); }),
        piece);
  }
  return *outcome;
}

std::optional<v1::Outcome> Run::ProcessIn(std::unique_ptr<Context> context,
                                          llvm::StringRef piece) {
  const absl::Duration before = phases_.total();
  const std::optional<v1::Outcome> outcome = RunPhases(*context, piece);
  if (outcome == v1::OUTCOME_OK && !IsCutShort()) {
    contexts_.Return(std::move(context), phases_.total() - before);
  } else {
    contexts_.Discard(std::move(context));
  }
  return outcome;
}

std::optional<v1::Outcome> Run::RunPhases(Context& context,
                                          llvm::StringRef piece) {
  context.mlir().allowUnregisteredDialects(
      request_.input_options().allow_unregistered_dialects());
  const mlir::ScopedDiagnosticHandler handler(
      &context.mlir(),
      [this](mlir::Diagnostic& diagnostic) { diagnostics_.Add(diagnostic); });

  const std::unique_ptr<Module> module = phases_.In(record::PHASE_PARSE, [&] {
    return Module::Parse(
        source_, piece, parse_name_,
        tracer_ != nullptr ? tracer_->detail() : Module::Detail::kNone,
        context.mlir());
  });
  if (module && source_.is_bytecode() &&
      NestsDeeperThan(module->op(), control_.max_nesting)) {
    return RefuseNesting();
  }
  const bool valid = module && phases_.In(record::PHASE_VERIFY_INPUT, [&] {
    return mlir::succeeded(mlir::verify(module->op()));
  });
  if (const std::optional<Footprint>& footprint = context.footprint()) {
    // An error may come from what an earlier module left behind.
    const bool confirmed = valid && phases_.In(record::PHASE_SETUP, [&] {
      return !context.HasOutgrownFootprint() &&
             ConfirmFootprint(module->op(), *footprint);
    });
    if (!confirmed) return std::nullopt;
  }
  if (!module) return v1::OUTCOME_PARSE_FAILED;
  if (!valid) return v1::OUTCOME_INVALID_INPUT;
  return RewriteAndWrite(context, *module);
}

v1::Outcome Run::RewriteAndWrite(Context& context, Module& module) {
  PatternSet* patterns =
      phases_.In(record::PHASE_SETUP, [&] { return &context.patterns(); });
  const bool searching =
      plan_.has_search() && plan_.search().symptom().module() == module_;
  CycleGuard cycles(options_);
  Auditor auditor(beacon_, searching ? &plan_.search() : nullptr, [&] {
    std::string dropped;
    return Write(module, /*tracer=*/nullptr, dropped);
  });
  const RewriteResult result = phases_.In(record::PHASE_REWRITE, [&] {
    llvm::SmallVector<Observer*, 8> observers = {&interrupter_};
    if (control_.observer != nullptr) observers.push_back(control_.observer);
    if (tracer_ != nullptr) {
      observers.append(
          tracer_->BeginModule(module, source_.is_bytecode(), parse_name_));
    }
    observers.append({&skipper_, &cycles, &auditor});
    return Rewrite(module.op(), *patterns, options_, numbering_, observers);
  });
  if (tracer_ != nullptr) tracer_->EndModule();
  status_ = interrupter_.status();
  fault_ = cycles.culprit() ? beacon_.Blame(*cycles.culprit(), v1::CAUSE_CYCLE)
                            : auditor.fault();
  const v1::Outcome outcome = NoteEnding(result, module.op().getLoc());
  if (outcome != v1::OUTCOME_OK || IsCutShort()) return outcome;

  std::optional<std::string> complaint = phases_.In(
      record::PHASE_VERIFY_OUTPUT, [&] { return auditor.CheckOutput(); });
  if (!complaint && skipper_.failed()) return v1::OUTCOME_FAULTY_REWRITE;
  if (!complaint && mlir::failed(phases_.In(record::PHASE_PRINT, [&] {
        return Write(module, tracer_, *response_.mutable_output());
      }))) {
    complaint = "it cannot be written as bytecode";
  }
  if (complaint) fault_ = beacon_.Here(v1::CAUSE_INVALID_IR, *complaint);
  return outcome;
}

v1::Outcome Run::NoteEnding(const RewriteResult& result,
                            mlir::Location location) {
  v1::Summary& summary = *response_.mutable_summary();
  summary.set_iterations(summary.iterations() + result.iterations);
  if (result.ending != Ending::kConverged && summary.converged()) {
    summary.set_converged(false);
    summary.set_stopped_by(skipper_.gave_up() ? v1::LIMIT_RECOVERIES
                                              : ToLimit(result.ending));
  }
  if (!result.ran_out_of_iterations) return v1::OUTCOME_OK;
  const bool fails = request_.config().test_convergence();
  diagnostics_.Add(fails ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING, location,
                   absl::StrFormat("did not converge within max-iterations=%d",
                                   result.iterations));
  return fails ? v1::OUTCOME_NOT_CONVERGED : v1::OUTCOME_OK;
}

mlir::LogicalResult Run::Write(Module& module, Tracer* tracer,
                               std::string& output) {
  const v1::OutputOptions& options = request_.output_options();
  if (options.emit_bytecode()) {
    if (mlir::failed(module.WriteBytecode(output))) return mlir::failure();
    if (tracer != nullptr) tracer->PrintOutput(module);
  } else if (tracer != nullptr) {
    output.append(tracer->PrintOutput(module));
  } else {
    module.Print(options, output);
  }
  return mlir::success();
}

v1::Outcome Run::RefuseNesting() {
  status_ = absl::ResourceExhaustedError(absl::StrFormat(
      "the input nests more than %d levels deep, which is the server's "
      "--max-nesting",
      control_.max_nesting));
  return v1::OUTCOME_UNSPECIFIED;
}

bool Run::CheckEncoding() {
  if (source_.IsWideText()) {
    diagnostics_.Add(v1::SEVERITY_ERROR, Position(),
                     "the input is not UTF-8 but looks like UTF-16 or UTF-32; "
                     "save it as UTF-8");
    return false;
  }
  // MLIR takes any byte in a comment or string, so this one may well work.
  if (const std::optional<size_t> offset = source_.FindInvalidUtf8()) {
    diagnostics_.Add(
        v1::SEVERITY_WARNING, source_.PositionOf(*offset),
        absl::StrFormat("the input is not UTF-8 (byte 0x%02X); if it has "
                        "another encoding, such as Latin-1, save it as UTF-8",
                        static_cast<uint8_t>(source_.contents()[*offset])));
  }
  return true;
}

void Run::Summarize() {
  for (v1::Diagnostic& diagnostic : diagnostics_.Take()) {
    *response_.add_diagnostics() = std::move(diagnostic);
  }
  v1::Summary& summary = *response_.mutable_summary();
  summary.set_steps(numbering_.steps);
  summary.set_changed(numbering_.steps > 0);
  if (response_.outcome() != v1::OUTCOME_OK) summary.set_converged(false);
  *summary.mutable_times() = phases_.Report();
}

}  // namespace

absl::StatusOr<TryResult> ExecuteRun(const v1::CanonicalizeRequest& request,
                                     const record::Plan& plan,
                                     const RunControl& control,
                                     ContextPool& contexts, Tracer* tracer) {
  CANON_ASSIGN_OR_RETURN(const RewriteOptions options, ResolveOptions(request));
  return Run(request, options, plan, control, contexts, tracer).Execute();
}

}  // namespace canon
