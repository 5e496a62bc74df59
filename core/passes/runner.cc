#include "core/passes/runner.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/compat/canonicalizer.h"
#include "core/ir/dialects.h"
#include "core/ir/utf8.h"
#include "core/passes/passes.h"
#include "core/passes/unwatched.h"
#include "core/passes/watcher.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SaveAndRestore.h"
#include "mlir/IR/Action.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// This pass takes the place of canonicalize, and calls a function.
class Callback final
    : public mlir::PassWrapper<Callback, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Callback)

  Callback(const PipelineElement& element,
           std::function<mlir::LogicalResult(mlir::Operation*)> work)
      : element_(element), work_(std::move(work)) {}

  const PipelineElement& element() const { return element_; }

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    CanonicalizerDialects().appendTo(registry);
  }

  void runOnOperation() override {
    if (mlir::failed(work_(getOperation()))) return signalPassFailure();
    // The result has been verified. Only a pass that preserves all analyses is
    // spared a second verification, so this one leaves none to preserve.
    getAnalysisManager().clear();
    markAllAnalysesPreserved();
  }

 private:
  const PipelineElement& element_;
  std::function<mlir::LogicalResult(mlir::Operation*)> work_;
};

bool IsAdaptor(const mlir::Pass& pass) {
  return pass.getName() == "mlir::detail::OpToOpPassAdaptor";
}

bool HasGpuCode(mlir::Operation* root) {
  return root
      ->walk([](mlir::Operation* op) {
        return op->getName().getStringRef() == "gpu.module"
                   ? mlir::WalkResult::interrupt()
                   : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

std::string NameOf(const mlir::Pass& pass) {
  return ToUtf8(pass.getArgument().empty() ? pass.getName()
                                           : pass.getArgument());
}

class Runner {
 public:
  Runner(mlir::Operation* root, Stepper& stepper, const PipelineHooks& hooks)
      : root_(root), stepper_(stepper), hooks_(hooks) {}

  absl::StatusOr<bool> Run(const Pipeline& pipeline) {
    using Nesting = mlir::OpPassManager::Nesting;
    mlir::PassManager manager(
        root_->getContext(), pipeline.root.name,
        pipeline.nests_implicitly ? Nesting::Implicit : Nesting::Explicit);
    CANON_RETURN_IF_ERROR(Add(pipeline.root, manager));
    return Run(manager);
  }

  bool Run(mlir::PassManager& manager) {
    mlir::MLIRContext* context = root_->getContext();
    manager.addInstrumentation(std::make_unique<Instrumentation>(*this));
    context->registerActionHandler([this](llvm::function_ref<void()> act,
                                          const mlir::tracing::Action& action) {
      if (!hooks_.action_handler || is_unwatched_) return Handle(act, action);
      hooks_.action_handler([&] { Handle(act, action); }, action);
    });
    const absl::Cleanup restore = [&] {
      context->registerActionHandler(hooks_.action_handler);
    };
    const bool succeeded = RunManager(manager);
    if (hooks_.on_use)
      llvm::for_each(context->getLoadedDialects(), hooks_.on_use);
    if (refusal_.ok()) return succeeded;
    // The module's own transform script may have asked for the pass, so only
    // this module fails.
    mlir::emitError(root_->getLoc(), std::string(refusal_.message()));
    return false;
  }

 private:
  // The pass manager calls the last two after it has verified a pass's result.
  class Instrumentation final : public mlir::PassInstrumentation {
   public:
    explicit Instrumentation(Runner& runner) : runner_(runner) {}

    void runBeforePass(mlir::Pass* pass, mlir::Operation*) override {
      runner_.instrumented_ = pass;
    }
    void runAfterPass(mlir::Pass*, mlir::Operation*) override {
      runner_.EndNestedVerification();
    }
    void runAfterPassFailed(mlir::Pass* pass, mlir::Operation*) override {
      runner_.EndNestedVerification();
      runner_.OnFailure(*pass);
    }

   private:
    Runner& runner_;
  };

  void Handle(llvm::function_ref<void()> act,
              const mlir::tracing::Action& action) {
    const auto* execution = llvm::dyn_cast<mlir::PassExecutionAction>(&action);
    if (execution == nullptr) return act();
    // For a crash reproducer, MLIR jumps out of a pass that crashes. No watcher
    // would survive that, so the crash must end the worker.
    llvm::CrashRecoveryContext::Disable();
    if (!std::exchange(is_prepared_, true)) Prepare();
    if (may_run_) Execute(*execution, act);
  }

  void Prepare() {
    // Attachments load dialects. With assertions MLIR forbids that inside a
    // pass manager, for fear of threads, but ours has none.
    root_->getContext()->exitMultiThreadedExecution();
    may_run_ = mlir::succeeded(hooks_.prepare());
    root_->getContext()->enterMultiThreadedExecution();
    has_own_dialects_ =
        llvm::any_of(root_->getContext()->getLoadedDialects(),
                     [](const mlir::Dialect* each) {
                       return !IsUpstreamDialect(each->getNamespace());
                     });
  }

  bool RunManager(mlir::PassManager& manager) {
    const mlir::ScopedDiagnosticHandler listener(
        root_->getContext(), [this](mlir::Diagnostic& diagnostic) {
          // What a pass says after a stop is about work that is dropped.
          if (watcher_ != nullptr && watcher_->stopped())
            return mlir::success();
          if (is_verifying_ && !verifier_error_ &&
              diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
            verifier_error_ = diagnostic.str();
          return mlir::failure();
        });
    return (mlir::succeeded(manager.run(root_)) || stepper_.stopped()) &&
           !has_failed_ && may_run_;
  }

  void OnFailure(const mlir::Pass& pass) {
    if (watcher_ != nullptr || is_unwatched_ || IsAdaptor(pass) ||
        stepper_.stopped())
      return;
    has_failed_ = true;
    if (!std::exchange(is_verifying_, false)) return;
    stepper_.Notify(&Observer::OnPassFailure, conversion_failure_
                                                  ? conversion_failure_->op
                                                  : std::nullopt);
    if (verifier_error_) {
      hooks_.on_invalid_ir(*verifier_error_);
    } else if (conversion_failure_) {
      hooks_.on_failed_conversion(*conversion_failure_);
    }
  }

  absl::Status Add(const PipelineElement& nest, mlir::OpPassManager& manager) {
    for (const PipelineElement& element : nest.elements) {
      if (element.is_nested) {
        CANON_RETURN_IF_ERROR(Add(element, manager.nest(element.name)));
      } else if (element.is_canonicalize()) {
        manager.addPass(std::make_unique<Callback>(
            element, [this, &element](mlir::Operation* op) {
              return hooks_.canonicalize(op, element);
            }));
      } else {
        CANON_RETURN_IF_ERROR(AddRegistered(element, manager));
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddRegistered(const PipelineElement& element,
                             mlir::OpPassManager& manager) const {
    CANON_RETURN_IF_ERROR(CheckPass(element.name, hooks_.has_files));
    std::string complaint;
    const auto complain = [&](const llvm::Twine& message) {
      complaint = ToUtf8(llvm::StringRef(message.str()).trim().take_front(500));
      return mlir::failure();
    };
    if (mlir::succeeded(
            FindPass(element.name)
                ->addToPipeline(manager, element.options, complain))) {
      return absl::OkStatus();
    }
    if (complaint.empty()) {
      complaint =
          "it does not take '" + ToUtf8(element.options.substr(0, 500)) + "'";
    }
    return absl::InvalidArgumentError(
        absl::StrCat("cannot add the pass '", element.name, "': ", complaint));
  }

  // This sees every pass, including those that a pass or a transform script
  // runs.
  void Execute(const mlir::PassExecutionAction& execution,
               llvm::function_ref<void()> run) {
    const mlir::Pass& pass = execution.getPass();
    refusal_.Update(CheckNotDenied(pass.getArgument(), hooks_.has_files));
    if (!refusal_.ok()) return;
    const bool is_ours = pass.getTypeID() == mlir::TypeID::get<Callback>();
    if (!is_ours && hooks_.on_use) hooks_.on_use(&pass);
    if (is_unwatched_) return run();
    if (watcher_ != nullptr)
      return IsAdaptor(pass) ? run() : WatchNested(pass, run);
    is_verifying_ = false;
    if (stepper_.stopped()) return;
    if (IsAdaptor(pass)) return run();

    PassRun own = {.name = is_ours ? kCanonicalize : NameOf(pass),
                   .op = execution.getOp(),
                   .is_ours = is_ours};
    own.occurrence = OccurrenceOf(pass, own);
    // The patterns of a plugin's dialect may run in any pass, and those that
    // lower gpu.module's assertions put a location's file and line into the IR.
    // CSE gives an op of unknown location that of its duplicate.
    own.may_read_locations =
        hooks_.shows_locations || hooks_.action_handler || has_own_dialects_ ||
        (own.name == "cse" && hooks_.output_has_locations) ||
        (own.name == "convert-to-llvm" && HasGpuCode(own.op)) ||
        (!is_ours && MayLookIntoLocations(pass));
    own.run_on_copy = [&](mlir::Operation* copy) { RunOnCopy(pass, copy); };
    if (!hooks_.before_pass(
            own,
            is_ours ? &static_cast<const Callback&>(pass).element() : nullptr))
      return;
    const Verdict verdict = stepper_.BeginPass(own);
    if (verdict == Verdict::kStop) return;
    if (is_ours) {
      run();
    } else {
      Watch(own, [&] {
        if (verdict == Verdict::kProceed) run();
      });
    }
    stepper_.EndPass();
    if (verdict == Verdict::kSkip) {
      stepper_.Notify(&Observer::OnPassFailure, std::nullopt);
      stepper_.Stop();
    }
  }

  uint32_t OccurrenceOf(const mlir::Pass& pass, const PassRun& run) {
    std::vector<const mlir::Pass*>& alike =
        seen_[{run.name, run.op->getName().getStringRef()}];
    if (!llvm::is_contained(alike, &pass)) alike.push_back(&pass);
    return llvm::find(alike, &pass) - alike.begin();
  }

  // A pass cannot be copied from outside, so this builds one from its text.
  void RunOnCopy(const mlir::Pass& pass, mlir::Operation* copy) {
    const llvm::SaveAndRestore unwatched(is_unwatched_, true);
    const mlir::ScopedDiagnosticHandler silence(copy->getContext(),
                                                [](mlir::Diagnostic&) {});
    std::string text;
    llvm::raw_string_ostream stream(text);
    const_cast<mlir::Pass&>(pass).printAsTextualPipeline(stream);
    mlir::PassManager manager(copy->getName());
    manager.enableVerifier(false);
    if (mlir::succeeded(mlir::parsePassPipeline(text, manager, llvm::nulls())))
      (void)manager.run(copy);
  }

  void Watch(const PassRun& pass, llvm::function_ref<void()> run) {
    if (HooksAreInstalled()) {
      Watcher watcher(stepper_, names_, pass);
      watcher_ = &watcher;
      watcher.Watch(run);
      watcher_ = nullptr;
      conversion_failure_ = std::move(watcher.conversion_failure());
    } else {
      const llvm::SaveAndRestore unwatched(is_unwatched_, true);
      RunUnwatched(stepper_, pass, run);
    }
    verifier_error_.reset();
    is_verifying_ = true;
  }

  void WatchNested(const mlir::Pass& pass, llvm::function_ref<void()> run) {
    // A pass manager of the outer pass's own would not say when it is done.
    const bool is_instrumented = instrumented_ == &pass;
    watcher_->WatchNested(NameOf(pass), run);
    if (!is_instrumented || !watcher_->is_between_attempts()) return;
    verifier_error_.reset();
    is_verifying_ = true;
    hooks_.on_nested_verification(/*begins=*/true);
  }

  void EndNestedVerification() {
    if (watcher_ == nullptr || !std::exchange(is_verifying_, false)) return;
    hooks_.on_nested_verification(/*begins=*/false);
    if (verifier_error_) hooks_.on_invalid_ir(*verifier_error_);
  }

  mlir::Operation* const root_;
  Stepper& stepper_;
  const PipelineHooks& hooks_;
  PatternNames names_;
  // These are the passes that have run, by their name and that of their op.
  std::map<std::pair<std::string, llvm::StringRef>,
           std::vector<const mlir::Pass*>>
      seen_;
  bool is_prepared_ = false;
  bool may_run_ = true;
  bool has_own_dialects_ = false;
  bool has_failed_ = false;
  bool is_unwatched_ = false;
  const mlir::Pass* instrumented_ = nullptr;
  Watcher* watcher_ = nullptr;
  // These describe the watched pass that has just ended. Until the next one
  // begins, all that the pass manager does is verify its result.
  bool is_verifying_ = false;
  std::optional<std::string> verifier_error_;
  std::optional<ConversionFailure> conversion_failure_;
  absl::Status refusal_;
};

}  // namespace

absl::StatusOr<bool> RunPipeline(const Pipeline& pipeline,
                                 mlir::ModuleOp module, Stepper& stepper,
                                 const PipelineHooks& hooks) {
  return Runner(module, stepper, hooks).Run(pipeline);
}

bool RunPassManager(mlir::PassManager& manager, mlir::Operation* root,
                    Stepper& stepper, const PipelineHooks& hooks) {
  return Runner(root, stepper, hooks).Run(manager);
}

}  // namespace canon
