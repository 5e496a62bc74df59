// Runs a pipeline on MLIR's pass manager, so that it means what it means in
// mlir-opt. The caller runs each canonicalize that the pipeline names, and any
// other pass runs under a Watcher.

#ifndef CANON_CORE_PASSES_RUNNER_H_
#define CANON_CORE_PASSES_RUNNER_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "core/passes/legalization_log.h"
#include "core/passes/pipeline.h"
#include "core/rewrite/stepper.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir {
class PassManager;
}  // namespace mlir

namespace canon {

struct PipelineHooks {
  // It is called once the passes' dialects are loaded, and before any pass
  // runs.
  std::function<mlir::LogicalResult()> prepare;
  // It comes before the observers, and gets the element of a canonicalize. If
  // it returns false the pass is passed over, and leaves no step.
  std::function<bool(const PassRun&, const PipelineElement*)> before_pass;
  // It must verify its result.
  std::function<mlir::LogicalResult(mlir::Operation*, const PipelineElement&)>
      canonicalize;
  // It is told of each loaded dialect, and of each pass that is not ours. It
  // may be empty.
  std::function<void(const void* object)> on_use = nullptr;
  // A pass has failed, and one of these two may say more about it.
  std::function<void(const ConversionFailure&)> on_failed_conversion;
  std::function<void(const std::string& error)> on_invalid_ir;
  // The result of a pass inside another pass is about to be verified, or has
  // been. A crash in between is a sign of invalid IR, and not the outer pass's.
  std::function<void(bool begins)> on_nested_verification;
  // The IR is printed or compared between passes, so it may have no tags.
  bool shows_locations = false;
  bool output_has_locations = false;
  // The pipeline may hold passes that read the request's files.
  bool has_files = false;
  // This is the context's handler, such as a debug counter, and may be empty.
  // It sees each action first.
  mlir::MLIRContext::HandlerTy action_handler = nullptr;
};

// Returns whether every pass succeeded. A pass that failed has reported that to
// the context. This fails if the pipeline names a denied pass, or gives a pass
// wrong options.
absl::StatusOr<bool> RunPipeline(const Pipeline& pipeline,
                                 mlir::ModuleOp module, Stepper& stepper,
                                 const PipelineHooks& hooks);

// Does the same for a pass manager that someone else has built. All its passes
// run under a Watcher, canonicalize too.
bool RunPassManager(mlir::PassManager& manager, mlir::Operation* root,
                    Stepper& stepper, const PipelineHooks& hooks);

}  // namespace canon

#endif  // CANON_CORE_PASSES_RUNNER_H_
