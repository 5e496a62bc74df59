#include "core/driver/opt_main.h"

#include <memory>
#include <string>
#include <utility>

#include "core/hooks/hooks.h"
#include "core/ir/find.h"
#include "core/ir/nesting.h"
#include "core/ir/utf8.h"
#include "core/recovery/step_verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Signals.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

namespace canon {
namespace {

using ActionHandler = mlir::MLIRContext::HandlerTy;

ActionHandler Share(const std::shared_ptr<ActionHandler>& handler) {
  if (handler == nullptr || !*handler) return nullptr;
  return [handler](llvm::function_ref<void()> act,
                   const mlir::tracing::Action& action) {
    (*handler)(act, action);
  };
}

class OptMain final : public Hooks {
 public:
  OptMain(const OptMainParts& parts, v1::CanonicalizeResponse& response)
      : parts_(parts),
        progress_(parts.environment.progress),
        response_(response) {}

  ModuleResult Run() {
    mlir::DialectRegistry registry;
    parts_.registry.appendTo(registry);
    llvm::raw_string_ostream output(*response_.mutable_output());
    progress_.Enter(record::PHASE_PARSE);
    // LLVM's own handlers must come before those of its crash recovery, as
    // they do in mlir-opt. Else they would report the crash a second time.
    if (!parts_.watches_passes)
      llvm::sys::AddSignalHandler([](void*) {}, /*Cookie=*/nullptr);
    const ScopedHooks hooks(this);
    const bool succeeded = mlir::succeeded(mlir::MlirOptMain(
        output,
        llvm::MemoryBuffer::getMemBuffer(parts_.source.contents(),
                                         parts_.job.input.name,
                                         /*RequiresNullTerminator=*/false),
        registry, config_));
    parts_.printout.Collect();
    TraceOutputText();
    if (!std::holds_alternative<v1::Outcome>(result_)) return result_;
    return Conclude(succeeded);
  }

  mlir::LogicalResult Parse(
      const llvm::SourceMgr& buffers,
      llvm::function_ref<mlir::LogicalResult(mlir::AsmParserState*)> run)
      override {
    const ScopedHooks none(nullptr);
    const llvm::MemoryBuffer& buffer =
        *buffers.getMemoryBuffer(buffers.getNumBuffers());
    // A round trip parses text of its own, which has no name.
    if (buffer.getBufferIdentifier().empty() || IsNamedFile(buffer))
      return run(nullptr);
    if (!std::holds_alternative<v1::Outcome>(result_)) return mlir::failure();
    parts_.printout.Collect();
    index_ = parsed_pieces_++;
    // MLIR parses a copy of each piece of a split input.
    text_ = buffer.getBuffer();
    const llvm::StringRef rest = parts_.source.contents().substr(
        piece_.end() - parts_.source.contents().begin());
    piece_ = rest.substr(Find(rest, text_), text_.size());
    progress_.BeginModule(index_);
    if (parts_.tracer != nullptr)
      parser_state_ = std::make_unique<mlir::AsmParserState>();
    const mlir::LogicalResult parsed = parts_.timer.In(
        record::PHASE_PARSE, [&] { return run(parser_state_.get()); });
    if (mlir::failed(parsed)) Note(v1::OUTCOME_PARSE_FAILED);
    return parsed;
  }

  mlir::LogicalResult RunPassManager(mlir::PassManager& manager,
                                     mlir::Operation* op,
                                     Hooks::Run run) override {
    const ScopedHooks none(nullptr);
    has_run_passes_ = true;
    if (!parts_.watches_passes) return run();
    const std::unique_ptr<Module> module = Module::Borrow(
        parts_.source, piece_, text_, op, std::move(parser_state_));
    ModuleResult result = Transform(manager, *module);
    parts_.printout.Collect();
    progress_.Enter(record::PHASE_PRINT);
    if (!IsOk(result)) {
      Note(std::move(result));
      return mlir::failure();
    }
    TraceOutput(*module);
    return mlir::success();
  }

  // The handler is never copied, since a debug counter reports when it ends.
  void OnActionHandler(ActionHandler& handler) override {
    const auto shared = std::make_shared<ActionHandler>(std::move(handler));
    action_handler_ = shared;
    handler = Share(shared);
  }

 private:
  bool IsNamedFile(const llvm::MemoryBuffer& buffer) const {
    return llvm::any_of(parts_.job.files, [&](const auto& file) {
      return file.second.data() == buffer.getBufferStart();
    });
  }

  ModuleResult Transform(mlir::PassManager& manager, Module& module) {
    if (parts_.source.is_bytecode() &&
        NestsDeeperThan(module.root(), parts_.job.input.max_nesting))
      return NestingError(parts_.job.input.max_nesting);
    const mlir::ScopedDiagnosticHandler listener(
        module.root()->getContext(), [this](mlir::Diagnostic& each) {
          // Whether a diagnostic was expected is for MLIR's handler to say.
          if (!config_.shouldVerifyDiagnostics()) {
            parts_.printout.Collect();
            parts_.diagnostics.AddPrinted(each);
          }
          return mlir::failure();
        });
    ModuleResult result = parts_.timer.In(record::PHASE_REWRITE, [&] {
      return parts_.transformer.Transform(
          manager, Share(action_handler_.lock()), module, index_);
    });
    if (IsOk(result) && parts_.transformer.failed_strictly())
      return v1::OUTCOME_FAULTY_REWRITE;
    return result;
  }

  // Keeps the first outcome that is not OK. A fault or an error ends the
  // execution, so it replaces an outcome.
  void Note(ModuleResult result) {
    const auto* outcome = std::get_if<v1::Outcome>(&result);
    if (config_.shouldVerifyDiagnostics() && outcome != nullptr &&
        (*outcome == v1::OUTCOME_PARSE_FAILED ||
         *outcome == v1::OUTCOME_PASS_FAILED))
      return;
    if (outcome == nullptr || IsOk(result_)) result_ = std::move(result);
  }

  v1::Outcome Conclude(bool succeeded) {
    v1::Outcome outcome = std::get<v1::Outcome>(result_);
    if (outcome == v1::OUTCOME_OK && !succeeded) {
      // What is left is a failed round trip, a pipeline that could not be
      // built, or bad bytecode.
      outcome =
          config_.shouldVerifyDiagnostics() ? v1::OUTCOME_UNEXPECTED_DIAGNOSTICS
          : has_run_passes_ || parsed_pieces_ > 0 ? v1::OUTCOME_PASS_FAILED
                                                  : v1::OUTCOME_PARSE_FAILED;
    }
    if (outcome != v1::OUTCOME_OK && !parts_.diagnostics.HasErrorSince(0)) {
      v1::Diagnostic error;
      error.set_severity(v1::SEVERITY_ERROR);
      error.set_message(FirstPrintedError());
      error.set_is_printed(!error.message().empty());
      if (!error.is_printed())
        error.set_message("MLIR fails on this input, and gives no reason");
      parts_.diagnostics.Add(error);
    }
    return outcome;
  }

  // Returns the line of the first error on standard error, or else its first
  // line.
  std::string FirstPrintedError() const {
    constexpr size_t kMaxBytes = 1000;
    llvm::StringRef first;
    for (const v1::Printed& printed : response_.printed()) {
      if (printed.stream() != v1::STREAM_ERROR) continue;
      for (const llvm::StringRef line : llvm::split(printed.text(), '\n')) {
        if (line.contains("error: "))
          return ToUtf8(CutBetweenCharacters(line, kMaxBytes));
        if (first.empty()) first = line;
      }
    }
    return ToUtf8(CutBetweenCharacters(first, kMaxBytes));
  }

  // The tracer prints the module too, since it must know where each op goes.
  void TraceOutput(Module& module) {
    if (parts_.tracer == nullptr ||
        (!config_.shouldVerifyPasses() && FindVerifierError(module.root())))
      return;
    TraceOutputText();
    traced_bytes_ +=
        parts_.tracer->PrintOutput(module, mlir::OpPrintingFlags()).size();
  }

  // Gives the tracer what MLIR has written besides those modules.
  void TraceOutputText() {
    const std::string& output = response_.output();
    if (parts_.tracer != nullptr && !config_.shouldEmitBytecode() &&
        traced_bytes_ < output.size())
      parts_.tracer->AppendOutputText(
          output.substr(std::exchange(traced_bytes_, output.size())));
  }

  const OptMainParts& parts_;
  ProgressMarker& progress_;
  v1::CanonicalizeResponse& response_;
  const mlir::MlirOptMainConfig config_ =
      mlir::MlirOptMainConfig::createFromCLOptions();
  ModuleResult result_ = v1::OUTCOME_OK;
  uint32_t parsed_pieces_ = 0;
  bool has_run_passes_ = false;
  size_t traced_bytes_ = 0;
  // These describe the module that was parsed last.
  uint32_t index_ = 0;
  std::weak_ptr<ActionHandler> action_handler_;
  llvm::StringRef text_;
  llvm::StringRef piece_ = parts_.source.contents().take_front(0);
  std::unique_ptr<mlir::AsmParserState> parser_state_;
};

}  // namespace

ModuleResult RunOptMain(const OptMainParts& parts,
                        v1::CanonicalizeResponse& response) {
  const Job::Input& input = parts.job.input;
  if (!parts.source.is_bytecode() &&
      NestsDeeperThan(parts.source.contents(), input.max_nesting))
    return NestingError(input.max_nesting);
  return OptMain(parts, response).Run();
}

}  // namespace canon
