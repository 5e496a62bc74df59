#include "core/run.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "base/proto_time.h"
#include "base/status_macros.h"
#include "core/ir/diagnostics.h"
#include "core/ir/footprint.h"
#include "core/ir/module.h"
#include "core/ir/source.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/rewrite.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/ToolUtilities.h"

namespace canon {
namespace {

struct PhaseTimes {
  absl::Duration setup, parse, verify_input, rewrite, verify_output, print;
};

// Runs `work` and adds the time it took to `total`.
template <typename Work>
decltype(auto) Timed(absl::Duration& total, Work work) {
  const auto start = std::chrono::steady_clock::now();
  const absl::Cleanup stop = [&] {
    total += absl::FromChrono(std::chrono::steady_clock::now() - start);
  };
  return work();
}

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
      const RunControl& control, ContextPool& contexts, Tracer* tracer)
      : request_(request),
        options_(options),
        contexts_(contexts),
        tracer_(tracer),
        input_name_(InputName(request)),
        parse_name_(EmitsLocations(request.output_options())
                        ? input_name_
                        : kAnonymousInput.str()),
        source_(request.input()),
        diagnostics_(source_, input_name_),
        interrupter_(control.interruption) {
    observers_.push_back(&interrupter_);
    if (control.observer != nullptr) observers_.push_back(control.observer);
  }

  absl::StatusOr<v1::CanonicalizeResponse> Execute();

 private:
  absl::Status ProcessModules();
  v1::Outcome ProcessModule(llvm::StringRef piece);

  // Returns nothing if a new context might have treated `piece` differently.
  std::optional<v1::Outcome> ProcessIn(std::unique_ptr<Context> context,
                                       llvm::StringRef piece);
  std::optional<v1::Outcome> RunPhases(Context& context, llvm::StringRef piece);
  v1::Outcome RewriteAndWrite(Context& context, Module& module);
  mlir::LogicalResult Write(Module& module);

  // Returns whether the input is worth parsing.
  bool CheckEncoding();
  void Summarize();

  const v1::CanonicalizeRequest& request_;
  const RewriteOptions& options_;
  ContextPool& contexts_;
  Tracer* const tracer_;
  const std::string input_name_;
  const std::string parse_name_;
  const Source source_;
  Diagnostics diagnostics_;
  Interrupter interrupter_;
  llvm::SmallVector<Observer*> observers_;
  Numbering numbering_;
  PhaseTimes times_;
  v1::CanonicalizeResponse response_;
};

absl::StatusOr<v1::CanonicalizeResponse> Run::Execute() {
  response_.set_outcome(v1::OUTCOME_OK);
  response_.mutable_summary()->set_converged(true);
  if (CheckEncoding()) {
    CANON_RETURN_IF_ERROR(ProcessModules());
  } else {
    response_.set_outcome(v1::OUTCOME_PARSE_FAILED);
  }
  Summarize();
  return std::move(response_);
}

absl::Status Run::ProcessModules() {
  const Source::Pieces pieces =
      source_.Split(request_.input_options().split_marker());
  for (const Position position : pieces.near_misses) {
    diagnostics_.Add(v1::SEVERITY_WARNING, position,
                     "near miss with file split marker");
  }
  const std::string separator = request_.output_options().has_split_marker()
                                    ? request_.output_options().split_marker()
                                    : mlir::kDefaultSplitMarker;
  for (const auto [index, piece] : llvm::enumerate(pieces.modules)) {
    if (index > 0) {
      CANON_RETURN_IF_ERROR(interrupter_.Poll());
      response_.mutable_output()->append(separator + "\n");
      if (tracer_ != nullptr) tracer_->AppendOutputText(separator + "\n");
    }
    const v1::Outcome outcome = ProcessModule(piece);
    CANON_RETURN_IF_ERROR(interrupter_.status());
    if (response_.outcome() == v1::OUTCOME_OK) response_.set_outcome(outcome);
  }
  return absl::OkStatus();
}

v1::Outcome Run::ProcessModule(llvm::StringRef piece) {
  std::optional<v1::Outcome> outcome;
  if (!source_.is_bytecode()) {
    const size_t earlier_diagnostics = diagnostics_.size();
    outcome = ProcessIn(
        Timed(times_.setup, [&] { return contexts_.TakeFor(piece); }), piece);
    if (!outcome) diagnostics_.Truncate(earlier_diagnostics);
  }
  // A blank context always gives an outcome.
  while (!outcome) {
    outcome = ProcessIn(
        Timed(times_.setup, [&] { return contexts_.TakeBlank(); }), piece);
  }
  return *outcome;
}

std::optional<v1::Outcome> Run::ProcessIn(std::unique_ptr<Context> context,
                                          llvm::StringRef piece) {
  absl::Duration busy;
  const std::optional<v1::Outcome> outcome =
      Timed(busy, [&] { return RunPhases(*context, piece); });
  if (outcome == v1::OUTCOME_OK) {
    contexts_.Return(std::move(context), busy);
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

  const std::unique_ptr<Module> module = Timed(times_.parse, [&] {
    return Module::Parse(
        source_, piece, parse_name_,
        tracer_ != nullptr ? tracer_->detail() : Module::Detail::kNone,
        context.mlir());
  });
  const bool valid = module && Timed(times_.verify_input, [&] {
                       return mlir::succeeded(mlir::verify(module->op()));
                     });
  if (const std::optional<Footprint>& footprint = context.footprint()) {
    // An error may come from what an earlier module left behind.
    const bool confirmed = valid && Timed(times_.setup, [&] {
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
      Timed(times_.setup, [&] { return &context.patterns(); });
  const RewriteResult result = Timed(times_.rewrite, [&] {
    llvm::SmallVector<Observer*> observers = observers_;
    if (tracer_ != nullptr) {
      observers.append(
          tracer_->BeginModule(module, source_.is_bytecode(), parse_name_));
    }
    return Rewrite(module.op(), *patterns, options_, numbering_, observers);
  });
  if (tracer_ != nullptr) tracer_->EndModule();
  if (!interrupter_.status().ok()) return v1::OUTCOME_UNSPECIFIED;

  v1::Summary& summary = *response_.mutable_summary();
  summary.set_iterations(summary.iterations() + result.iterations);
  if (result.ending != Ending::kConverged && summary.converged()) {
    summary.set_converged(false);
    summary.set_stopped_by(ToLimit(result.ending));
  }
  if (request_.config().test_convergence() && result.ran_out_of_iterations) {
    mlir::emitError(module.op().getLoc())
        << "did not converge within max-iterations=" << result.iterations;
    return v1::OUTCOME_NOT_CONVERGED;
  }

  if (mlir::failed(Timed(times_.verify_output,
                         [&] { return mlir::verify(module.op()); }))) {
    mlir::emitError(module.op().getLoc())
        << "the input is valid, but one of MLIR's rewrites broke it";
    return v1::OUTCOME_INVALID_OUTPUT;
  }
  if (mlir::failed(Timed(times_.print, [&] { return Write(module); }))) {
    mlir::emitError(module.op().getLoc()) << "cannot write the module";
    return v1::OUTCOME_INVALID_OUTPUT;
  }
  return v1::OUTCOME_OK;
}

mlir::LogicalResult Run::Write(Module& module) {
  const v1::OutputOptions& options = request_.output_options();
  std::string& output = *response_.mutable_output();
  if (options.emit_bytecode()) {
    if (mlir::failed(module.WriteBytecode(output))) return mlir::failure();
    if (tracer_ != nullptr) tracer_->PrintOutput(module);
  } else if (tracer_ != nullptr) {
    output.append(tracer_->PrintOutput(module));
  } else {
    module.Print(options, output);
  }
  return mlir::success();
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

  v1::PhaseTimes& times = *summary.mutable_times();
  *times.mutable_setup() = ToProto(times_.setup);
  *times.mutable_parse() = ToProto(times_.parse);
  *times.mutable_verify_input() = ToProto(times_.verify_input);
  *times.mutable_rewrite() = ToProto(times_.rewrite);
  *times.mutable_verify_output() = ToProto(times_.verify_output);
  *times.mutable_print() = ToProto(times_.print);
}

}  // namespace

absl::StatusOr<v1::CanonicalizeResponse> ExecuteRun(
    const v1::CanonicalizeRequest& request, const RewriteOptions& options,
    const RunControl& control, ContextPool& contexts, Tracer* tracer) {
  return Run(request, options, control, contexts, tracer).Execute();
}

std::string InputName(const v1::CanonicalizeRequest& request) {
  return request.input_name().empty() ? "<stdin>" : request.input_name();
}

}  // namespace canon
