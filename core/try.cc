#include "core/try.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/config.h"
#include "core/ir/diagnostics.h"
#include "core/ir/footprint.h"
#include "core/ir/module.h"
#include "core/ir/nesting.h"
#include "core/ir/source.h"
#include "core/parallel/functions.h"
#include "core/parallel/parse.h"
#include "core/recovery/fault.h"
#include "core/transformation.h"
#include "core/try_state.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/ToolUtilities.h"
#include "support/status_macros.h"

namespace canon {
namespace {

class Try : private TryState {
 public:
  Try(const v1::CanonicalizeRequest& request, const Settings& settings,
      const record::Plan& plan, const RunControl& control,
      ContextPool& contexts, const Crew& crew, Tracer* tracer)
      : TryState(request, settings, plan, control, crew, tracer),
        contexts_(contexts) {}

  absl::StatusOr<TryResult> Execute();

 private:
  void ProcessModules();

  // The outcomes that these return mean nothing once the try is cut short.
  v1::Outcome ProcessModule(llvm::StringRef piece);
  // Returns nothing if a new context might have treated `piece` differently.
  std::optional<v1::Outcome> ProcessIn(std::unique_ptr<Context> context,
                                       llvm::StringRef piece);
  std::optional<v1::Outcome> RunPhases(Context& context, llvm::StringRef piece);
  std::unique_ptr<Module> Parse(Context& context, llvm::StringRef piece);
  bool Verify(Context& context, Module& parsed);

  void NoteOutcome(v1::Outcome outcome, llvm::StringRef piece,
                   size_t earlier_diagnostics);
  bool Verifies() const {
    return request.input_options().verify_diagnostics() !=
           v1::VERIFY_DIAGNOSTICS_UNSPECIFIED;
  }
  v1::Outcome RefuseNesting();
  Position StartOfModule(llvm::StringRef piece) const {
    return module == 0 ? Position() : source.PositionOf(piece.begin());
  }

  // Returns whether the input is worth parsing.
  bool CheckEncoding();
  void Summarize();

  ContextPool& contexts_;
};

absl::StatusOr<TryResult> Try::Execute() {
  beacon.BeginTry();
  response.set_outcome(v1::OUTCOME_OK);
  response.mutable_summary()->set_converged(true);
  if (CheckEncoding()) {
    ProcessModules();
  } else {
    response.set_outcome(v1::OUTCOME_PARSE_FAILED);
  }
  CANON_RETURN_IF_ERROR(status);
  if (fault) return *std::move(fault);
  beacon.Enter(record::PHASE_FINISH);
  if (Verifies() &&
      !diagnostics.Verify(request.input_options().verify_diagnostics()) &&
      response.outcome() == v1::OUTCOME_OK) {
    response.set_outcome(v1::OUTCOME_UNEXPECTED_DIAGNOSTICS);
  }
  Summarize();
  return std::move(response);
}

void Try::ProcessModules() {
  const Source::Pieces pieces =
      source.Split(request.input_options().split_marker());
  for (const Position position : pieces.near_misses) {
    diagnostics.Add(v1::SEVERITY_WARNING, position,
                    "near miss with file split marker");
  }
  const std::string separator = request.output_options().has_split_marker()
                                    ? request.output_options().split_marker()
                                    : mlir::kDefaultSplitMarker;
  for (; module < pieces.modules.size() && !IsCutShort(); ++module) {
    if (module > 0) {
      status = interrupter.Poll();
      if (!status.ok()) return;
      response.mutable_output()->append(separator + "\n");
      if (tracer != nullptr) tracer->AppendOutputText(separator + "\n");
    }
    beacon.BeginModule(module);
    const size_t earlier_diagnostics = diagnostics.size();
    const llvm::StringRef piece = pieces.modules[module];
    NoteOutcome(ProcessModule(piece), piece, earlier_diagnostics);
  }
}

void Try::NoteOutcome(v1::Outcome outcome, llvm::StringRef piece,
                      size_t earlier_diagnostics) {
  const bool may_be_expected = outcome == v1::OUTCOME_PARSE_FAILED ||
                               outcome == v1::OUTCOME_INVALID_INPUT ||
                               outcome == v1::OUTCOME_PASS_FAILED;
  if (outcome == v1::OUTCOME_OK || (may_be_expected && Verifies())) return;
  // The bytecode reader, and a few parsers and passes, fail in silence.
  if (!diagnostics.HasErrorSince(earlier_diagnostics)) {
    diagnostics.Add(v1::SEVERITY_ERROR, StartOfModule(piece),
                    source.is_bytecode() && outcome == v1::OUTCOME_PARSE_FAILED
                        ? "the bytecode is damaged"
                        : "MLIR fails on this module, and gives no reason");
  }
  if (response.outcome() == v1::OUTCOME_OK) response.set_outcome(outcome);
}

v1::Outcome Try::ProcessModule(llvm::StringRef piece) {
  for (const record::Fault& known : plan.faults()) {
    if (known.module() != module || known.phase() == record::PHASE_ATTEMPT) {
      continue;
    }
    diagnostics.Add(v1::SEVERITY_ERROR, StartOfModule(piece),
                    DescribeFault(known));
    return known.cause() == v1::CAUSE_INVALID_IR ? v1::OUTCOME_INVALID_OUTPUT
                                                 : v1::OUTCOME_CRASHED;
  }

  std::optional<v1::Outcome> outcome;
  takes_shortcuts =
      piece.size() == source.contents().size() &&
      piece.size() >= control.min_shortcut_bytes && plan.ByteSizeLong() == 0 &&
      request.pdl_patterns().empty() && control.observer == nullptr;
  if (!source.is_bytecode() && NestsDeeperThan(piece, control.max_nesting))
    return RefuseNesting();
  // Passes and attachments load dialects, and leave things in the context.
  if (!source.is_bytecode() && !settings.pipeline && !takes_shortcuts &&
      request.pdl_patterns().empty()) {
    const size_t earlier_diagnostics = diagnostics.size();
    outcome = ProcessIn(phases.In(record::PHASE_SETUP,
                                  [&] { return contexts_.TakeFor(piece); }),
                        piece);
    if (!outcome) diagnostics.Truncate(earlier_diagnostics);
  }
  // A blank context always gives an outcome.
  while (!outcome) {
    outcome = ProcessIn(
        phases.In(record::PHASE_SETUP, [&] { return contexts_.TakeBlank(); }),
        piece);
  }
  return *outcome;
}

std::optional<v1::Outcome> Try::ProcessIn(std::unique_ptr<Context> context,
                                          llvm::StringRef piece) {
  const absl::Duration before = phases.total();
  const std::optional<v1::Outcome> outcome = RunPhases(*context, piece);
  if (outcome == v1::OUTCOME_OK && !IsCutShort()) {
    contexts_.Return(std::move(context), phases.total() - before);
  } else {
    contexts_.Discard(std::move(context));
  }
  return outcome;
}

std::optional<v1::Outcome> Try::RunPhases(Context& context,
                                          llvm::StringRef piece) {
  context.mlir().allowUnregisteredDialects(
      request.input_options().allow_unregistered_dialects());
  context.mlir().printOpOnDiagnostic(!Verifies());
  const mlir::ScopedDiagnosticHandler handler(
      &context.mlir(),
      [this](mlir::Diagnostic& diagnostic) { diagnostics.Add(diagnostic); });

  std::unique_ptr<Module> parsed =
      phases.In(record::PHASE_PARSE, [&] { return Parse(context, piece); });
  if (parsed && source.is_bytecode() &&
      NestsDeeperThan(parsed->op(), control.max_nesting)) {
    return RefuseNesting();
  }
  const bool valid = parsed && phases.In(record::PHASE_VERIFY_INPUT, [&] {
    return Verify(context, *parsed);
  });
  if (const Footprint* footprint = context.footprint()) {
    // An error may come from what an earlier module left behind.
    const bool confirmed = valid && phases.In(record::PHASE_SETUP, [&] {
      return !context.HasOutgrownFootprint() &&
             ConfirmFootprint(parsed->op(), *footprint);
    });
    if (!confirmed) return std::nullopt;
  }
  if (!parsed) return v1::OUTCOME_PARSE_FAILED;
  if (!valid) return v1::OUTCOME_INVALID_INPUT;
  const v1::Outcome outcome = Transform(*this, context, *parsed);
  if (takes_shortcuts && outcome == v1::OUTCOME_OK && !IsCutShort())
    context.Keep(std::move(parsed));
  return outcome;
}

std::unique_ptr<Module> Try::Parse(Context& context, llvm::StringRef piece) {
  // Several for each, so that none waits long for the last.
  constexpr size_t kChunksPerThread = 6;
  const Module::Detail detail = tracer != nullptr
                                    ? Module::DetailFor(piece, tracer->detail())
                                    : Module::Detail::kNone;
  std::optional<Chunks> chunks;
  if (takes_shortcuts && crew.size() > 1 && !source.is_bytecode() &&
      detail != Module::Detail::kPositionsAndNames) {
    chunks = Chunks::Cut(piece, kChunksPerThread * crew.size());
  }
  if (!chunks)
    return Module::Parse(source, piece, parse_name, detail, context.mlir());
  std::unique_ptr<Module> parsed;
  const bool parsed_alike = TakeShortcut(context, [&] {
    parsed =
        ParseChunks(source, *chunks, parse_name, detail, context.mlir(), crew);
    return parsed != nullptr && !context.HoldsResources();
  });
  return parsed_alike ? std::move(parsed) : nullptr;
}

bool Try::Verify(Context& context, Module& parsed) {
  const auto verify = [&] {
    return mlir::succeeded(mlir::verify(parsed.op()));
  };
  // MLIR shares out the functions.
  const bool has_several = CountFunctions(parsed.op()) > 1;
  return takes_shortcuts && crew.size() > 1 && has_several
             ? TakeShortcut(context, verify)
             : verify();
}

v1::Outcome Try::RefuseNesting() {
  status = absl::ResourceExhaustedError(absl::StrFormat(
      "the input nests more than %d levels deep, which is the server's "
      "--max-nesting",
      control.max_nesting));
  return v1::OUTCOME_UNSPECIFIED;
}

bool Try::CheckEncoding() {
  if (source.IsWideText()) {
    diagnostics.Add(v1::SEVERITY_ERROR, Position(),
                    "the input is not UTF-8 but looks like UTF-16 or UTF-32; "
                    "save it as UTF-8");
    return false;
  }
  // MLIR takes any byte in a comment or string, so this one may well work.
  if (const std::optional<size_t> offset = source.FindInvalidUtf8()) {
    diagnostics.Add(
        v1::SEVERITY_WARNING, source.PositionOf(*offset),
        absl::StrFormat("the input is not UTF-8 (byte 0x%02X); if it has "
                        "another encoding, such as Latin-1, save it as UTF-8",
                        static_cast<uint8_t>(source.contents()[*offset])));
  }
  return true;
}

void Try::Summarize() {
  for (v1::Diagnostic& diagnostic : diagnostics.Take()) {
    *response.add_diagnostics() = std::move(diagnostic);
  }
  v1::Summary& summary = *response.mutable_summary();
  summary.set_steps(numbering.steps);
  summary.set_changed(numbering.steps > numbering.idle_steps);
  if (response.outcome() != v1::OUTCOME_OK) summary.set_converged(false);
  *summary.mutable_times() = phases.Report();
}

}  // namespace

absl::StatusOr<TryResult> ExecuteTry(const v1::CanonicalizeRequest& request,
                                     const record::Plan& plan,
                                     const RunControl& control,
                                     ContextPool& contexts, const Crew& crew,
                                     Tracer* tracer) {
  CANON_ASSIGN_OR_RETURN(const Settings settings, ResolveSettings(request));
  return Try(request, settings, plan, control, contexts, crew, tracer)
      .Execute();
}

}  // namespace canon
