#include "core/passes/runner.h"

#include <memory>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/ir/utf8.h"
#include "core/passes/pass_ir_diff.h"
#include "core/passes/passes.h"
#include "mlir/IR/Action.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// This pass calls a function.
class Callback final
    : public mlir::PassWrapper<Callback, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Callback)

  explicit Callback(std::function<mlir::LogicalResult(mlir::Operation*)> work)
      : work_(std::move(work)) {}

  void runOnOperation() override {
    if (mlir::failed(work_(getOperation()))) signalPassFailure();
  }

 private:
  std::function<mlir::LogicalResult(mlir::Operation*)> work_;
};

class Runner {
 public:
  Runner(mlir::ModuleOp module, Stepper& stepper, const PipelineHooks& hooks)
      : module_(module), stepper_(stepper), hooks_(hooks) {}

  absl::StatusOr<bool> Run(const Pipeline& pipeline) {
    using Nesting = mlir::OpPassManager::Nesting;
    mlir::MLIRContext* context = module_.getContext();
    mlir::PassManager manager(
        context, pipeline.root.name,
        pipeline.nests_implicitly ? Nesting::Implicit : Nesting::Explicit);
    manager.addPass(std::make_unique<Callback>([this](mlir::Operation*) {
      const mlir::LogicalResult prepared = hooks_.prepare();
      is_prepared_ = true;
      return prepared;
    }));
    CANON_RETURN_IF_ERROR(Add(pipeline.root, manager));

    context->registerActionHandler([this](llvm::function_ref<void()> act,
                                          const mlir::tracing::Action& action) {
      const auto* execution =
          llvm::dyn_cast<mlir::PassExecutionAction>(&action);
      if (execution == nullptr || !is_prepared_) return act();
      Execute(*execution, act);
    });
    const absl::Cleanup unregister = [context] {
      context->registerActionHandler(nullptr);
    };
    const bool succeeded = mlir::succeeded(manager.run(module_));
    if (refusal_.ok()) return succeeded;
    // The module's own transform script may have asked for the pass, so only
    // this module fails.
    mlir::emitError(module_.getLoc(), std::string(refusal_.message()));
    return false;
  }

 private:
  absl::Status Add(const PipelineElement& nest, mlir::OpPassManager& manager) {
    for (const PipelineElement& element : nest.elements) {
      if (element.is_nested) {
        CANON_RETURN_IF_ERROR(Add(element, manager.nest(element.name)));
      } else if (element.is_canonicalize()) {
        manager.addPass(
            std::make_unique<Callback>([this, &element](mlir::Operation* op) {
              return hooks_.canonicalize(op, element.rewrite);
            }));
      } else {
        CANON_RETURN_IF_ERROR(AddRegistered(element, manager));
      }
    }
    return absl::OkStatus();
  }

  static absl::Status AddRegistered(const PipelineElement& element,
                                    mlir::OpPassManager& manager) {
    CANON_RETURN_IF_ERROR(CheckPass(element.name));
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
    refusal_.Update(CheckNotDenied(pass.getArgument()));
    if (!refusal_.ok()) return;
    if (in_step_) return run();
    if (stepper_.stopped()) return;
    if (pass.getTypeID() == mlir::TypeID::get<Callback>() ||
        pass.getName() == "mlir::detail::OpToOpPassAdaptor") {
      return run();
    }

    PatternInfo info;
    info.name = ToUtf8(pass.getArgument().empty() ? pass.getName()
                                                  : pass.getArgument());
    if (!stepper_.Begin(StepKind::kPass, execution.getOp(), &info)) return;
    PassIrDiff diff(execution.getOp(), stepper_.ids());
    in_step_ = true;
    run();
    in_step_ = false;
    stepper_.EndPass(diff.Compare());
  }

  mlir::ModuleOp module_;
  Stepper& stepper_;
  const PipelineHooks& hooks_;
  bool is_prepared_ = false;
  bool in_step_ = false;
  absl::Status refusal_;
};

}  // namespace

absl::StatusOr<bool> RunPipeline(const Pipeline& pipeline,
                                 mlir::ModuleOp module, Stepper& stepper,
                                 const PipelineHooks& hooks) {
  return Runner(module, stepper, hooks).Run(pipeline);
}

}  // namespace canon
