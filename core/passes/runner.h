// Runs a pipeline on MLIR's pass manager, so that it means what it means in
// mlir-opt. Each pass that the pipeline names is one step, except canonicalize,
// which the caller runs.

#ifndef CANON_CORE_PASSES_RUNNER_H_
#define CANON_CORE_PASSES_RUNNER_H_

#include <functional>

#include "absl/status/statusor.h"
#include "core/passes/pipeline.h"
#include "core/rewrite/stepper.h"
#include "mlir/IR/BuiltinOps.h"

namespace canon {

struct PipelineHooks {
  // It is called once the passes' dialects are loaded, and before any pass
  // runs.
  std::function<mlir::LogicalResult()> prepare;
  std::function<mlir::LogicalResult(mlir::Operation*, const RewriteOptions&)>
      canonicalize;
};

// Returns whether every pass succeeded. A pass that failed has reported that to
// the context. This fails if the pipeline names a denied pass, or gives a pass
// wrong options.
absl::StatusOr<bool> RunPipeline(const Pipeline& pipeline,
                                 mlir::ModuleOp module, Stepper& stepper,
                                 const PipelineHooks& hooks);

}  // namespace canon

#endif  // CANON_CORE_PASSES_RUNNER_H_
