#include "core/driver/run_module.h"

#include <utility>

#include "core/compat/split_input.h"
#include "core/ir/input_name.h"
#include "core/ir/nesting.h"
#include "core/recovery/step_verifier.h"
#include "core/reduce/reduction.h"
#include "mlir/IR/Verifier.h"

namespace canon {
namespace {

// Returns the name that the locations in `piece` are to have.
std::string FileNameOf(llvm::StringRef piece, const Job::Input& input,
                       const Source& source) {
  if (!kPiecesAreFiles || input.split_marker.empty() || source.is_bytecode() ||
      input.location_name == kAnonymousInput)
    return input.location_name;
  return PieceName{input.location_name, source.PositionOf(piece.begin()).line}
      .ToString();
}

}  // namespace

ModuleRunner::ModuleRunner(const Job& job, const record::Plan& plan,
                           const Source& source, const Environment& environment,
                           Strategy& strategy, Tracer* tracer,
                           Diagnostics& diagnostics, Printout& printout)
    : job_(job),
      source_(source),
      progress_(environment.progress),
      strategy_(strategy),
      tracer_(tracer),
      diagnostics_(diagnostics),
      printout_(printout),
      timer_(environment.progress),
      transformer_(job, plan, environment, strategy, tracer, diagnostics) {}

ModuleResult ModuleRunner::RunModule(Context& context, llvm::StringRef text,
                                     uint32_t index, std::string& output) {
  context.mlir().allowUnregisteredDialects(
      job_.input.allow_unregistered_dialects);
  context.mlir().printOpOnDiagnostic(job_.input.verify_diagnostics ==
                                     v1::VERIFY_DIAGNOSTICS_UNSPECIFIED);
  const mlir::ScopedDiagnosticHandler handler(
      &context.mlir(), [this](mlir::Diagnostic& each) {
        printout_.Collect();
        progress_.NoteDiagnostic(diagnostics_.Add(each));
      });

  std::unique_ptr<Module> module;
  ModuleResult result = Parse(context, text, module);
  if (IsOk(result)) result = VerifyInput(*module);
  // In a used context, an error may come from what an earlier module left.
  if (context.load_order() &&
      !(IsOk(result) && FitsContext(context, *module))) {
    return RetryInBlankContext();
  }
  if (IsOk(result) && job_.reduction) return Reduce(*module, output);
  if (IsOk(result)) result = Transform(context, *module, index);
  printout_.Collect();
  if (!IsOk(result)) return result;
  result = strategy_.VerifyAndPrint(
      module->op(), [&] { return VerifyOutput(*module); },
      [&] { return Print(*module, output); });

  if (IsOk(result) && !context.load_order()) context.Keep(std::move(module));
  return result;
}

ModuleResult ModuleRunner::Parse(Context& context, llvm::StringRef text,
                                 std::unique_ptr<Module>& module) {
  const int limit = job_.input.max_nesting;
  bool is_too_deep = !source_.is_bytecode() && NestsDeeperThan(text, limit);
  if (!is_too_deep) {
    const auto parse = [&] {
      return Module::Parse(source_, text, FileNameOf(text, job_.input, source_),
                           tracer_ ? Module::DetailFor(text, tracer_->detail())
                                   : Module::Detail::kNone,
                           context.mlir());
    };
    module =
        timer_.In(record::PHASE_PARSE, [&] { return strategy_.Parse(parse); });
    if (module == nullptr) return v1::OUTCOME_PARSE_FAILED;
    is_too_deep = source_.is_bytecode() && NestsDeeperThan(module->op(), limit);
  }
  if (is_too_deep) return NestingError(limit);
  return v1::OUTCOME_OK;
}

ModuleResult ModuleRunner::VerifyInput(Module& module) {
  return timer_.In(record::PHASE_VERIFY_INPUT, [&] {
    return strategy_.VerifyInput(module.op(), [&]() -> ModuleResult {
      return mlir::succeeded(mlir::verify(module.op()))
                 ? v1::OUTCOME_OK
                 : v1::OUTCOME_INVALID_INPUT;
    });
  });
}

bool ModuleRunner::FitsContext(Context& context, Module& module) {
  return timer_.In(record::PHASE_SETUP, [&] {
    return !context.HasChanged() &&
           strategy_.Confirms(*context.load_order(), module.op());
  });
}

ModuleResult ModuleRunner::Transform(Context& context, Module& module,
                                     uint32_t index) {
  if (!job_.pipeline) {
    ModuleResult prepared = timer_.In(
        record::PHASE_SETUP, [&] { return transformer_.Prepare(context); });
    if (!IsOk(prepared)) return prepared;
  }
  return timer_.In(record::PHASE_REWRITE, [&] {
    return transformer_.Transform(context, module, index);
  });
}

ModuleResult ModuleRunner::Reduce(Module& module, std::string& output) {
  return timer_.In(record::PHASE_REWRITE, [&]() -> ModuleResult {
    reduction_ = ApplyReduction(*job_.reduction, module.op());
    if (const std::optional<std::string> error =
            FindVerifierError(module.op())) {
      diagnostics_.Add(v1::SEVERITY_ERROR, Position(),
                       "the reduced module is not valid: " + *error);
      return v1::OUTCOME_INVALID_OUTPUT;
    }
    // Unlike the module's own printing, this drops resources that nothing uses.
    llvm::raw_string_ostream stream(output);
    module.op()->print(stream, job_.output.format.printing);
    return v1::OUTCOME_OK;
  });
}

ModuleResult ModuleRunner::VerifyOutput(Module& module) {
  const std::optional<std::string> error =
      timer_.In(record::PHASE_VERIFY_OUTPUT,
                [&] { return FindVerifierError(module.op()); });
  if (error) return progress_.Here(v1::CAUSE_INVALID_IR, *error);
  // Only now is it sure that no search will put the blame on another rewrite.
  return transformer_.failed_strictly() ? v1::OUTCOME_FAULTY_REWRITE
                                        : v1::OUTCOME_OK;
}

ModuleResult ModuleRunner::Print(Module& module, std::string& output) {
  const OutputFormat& format = job_.output.format;
  return timer_.In(record::PHASE_PRINT, [&]() -> ModuleResult {
    if (tracer_ != nullptr && !format.is_bytecode) {
      output.append(tracer_->PrintOutput(module, format.printing));
    } else if (mlir::failed(module.Write(format, output))) {
      return progress_.Here(v1::CAUSE_INVALID_IR,
                            "it cannot be written as bytecode");
    } else if (tracer_ != nullptr) {
      // A trace shows bytecode as text.
      tracer_->PrintOutput(module, format.printing);
    }
    return v1::OUTCOME_OK;
  });
}

void ModuleRunner::Summarize(v1::CanonicalizeResponse& response) {
  transformer_.Summarize(response);
  if (job_.reduction) *response.mutable_reduction() = reduction_;
  *response.mutable_summary()->mutable_times() = timer_.Report();
}

}  // namespace canon
