// The transform phase: it canonicalizes a verified module or runs its pipeline,
// with the observers that trace the steps and that notice faults.
//
// It serves all modules of an execution, since steps are numbered across them.
// It borrows its arguments, and is not thread-safe.

#ifndef CANON_CORE_DRIVER_TRANSFORMER_H_
#define CANON_CORE_DRIVER_TRANSFORMER_H_

#include <optional>
#include <vector>

#include "core/check/check_log.h"
#include "core/driver/context.h"
#include "core/driver/environment.h"
#include "core/driver/job.h"
#include "core/driver/module_result.h"
#include "core/driver/strategy.h"
#include "core/ir/diagnostics.h"
#include "core/passes/filter_usage.h"
#include "core/recovery/skip_list.h"
#include "core/rewrite/interrupter.h"
#include "core/trace/tracer.h"

namespace mlir {
class PassManager;
}  // namespace mlir

namespace canon {

class Stepper;
struct PipelineHooks;

class Transformer {
 public:
  using ActionHandler = mlir::MLIRContext::HandlerTy;

  // `tracer` may be null.
  Transformer(const Job& job, const record::Plan& plan,
              const Environment& environment, Strategy& strategy,
              Tracer* tracer, Diagnostics& diagnostics);

  // Freezes the patterns and loads the job's attachments. A pipeline does this
  // by itself, once its passes have loaded their dialects.
  ModuleResult Prepare(Context& context);

  // `index` says which module of a split input this is.
  ModuleResult Transform(Context& context, Module& module, uint32_t index);
  // Runs the passes of `manager` in place of the job's. `handler` is the
  // context's, and may be empty.
  ModuleResult Transform(mlir::PassManager& manager,
                         const ActionHandler& handler, Module& module,
                         uint32_t index);

  // Returns whether the last module met a faulty rewrite that is an error.
  bool failed_strictly() const {
    return skip_list_.failed() || check_log_.failed();
  }

  const Numbering& numbering() const { return numbering_; }

  // Reports what is known only once all modules are done.
  void Finish();

  // Fills in what the transformations of all modules did.
  void Summarize(v1::CanonicalizeResponse& response);

 private:
  struct Guards;
  using RunManager =
      llvm::function_ref<absl::StatusOr<bool>(Stepper&, PipelineHooks&)>;

  ModuleResult LoadScripts(mlir::MLIRContext& context);
  ModuleResult Guard(Module& module, uint32_t index,
                     llvm::function_ref<ModuleResult(Guards&)> transform);
  // Without a context of ours, no pass is our canonicalizer.
  ModuleResult RunPasses(Module& module, Guards& guards, RunManager run,
                         Context* context);
  ModuleResult RunCanonicalizer(Context& context, Module& module,
                                Guards& guards);
  size_t CountComplaints() {
    return diagnostics_.size() + skip_list_.recoveries().size();
  }
  ModuleResult Conclude(const RewriteResult& rewrite, mlir::Operation* root,
                        const RewriteOptions& options, const Guards& guards);
  ModuleResult FindFault(const Guards& guards) const;
  void NoteEnding(Ending ending);

  const Job& job_;
  const record::Plan& plan_;
  const Environment& environment_;
  Strategy& strategy_;
  Tracer* const tracer_;
  Diagnostics& diagnostics_;
  const bool may_skip_settled_;

  Interrupter interrupter_;
  SkipList skip_list_;
  check::CheckLog check_log_;
  std::optional<FilterUsage> filter_usage_;
  Numbering numbering_;
  int64_t iterations_ = 0;
  // This is the first limit that kept a module from its fixed point.
  std::optional<v1::Limit> limit_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_TRANSFORMER_H_
