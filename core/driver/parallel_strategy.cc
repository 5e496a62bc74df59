#include "core/driver/parallel_strategy.h"

#include <atomic>

#include "core/parallel/functions.h"
#include "core/parallel/thread_pool.h"
#include "core/recovery/progress_marker.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {
namespace {

class ParallelStrategy final : public Strategy {
 public:
  ParallelStrategy(CompilerInstance& compiler, const Job& job,
                   const Environment& environment, Tracer* tracer,
                   Packer* packer)
      : compiler_(compiler),
        job_(job),
        environment_(environment),
        tracer_(tracer),
        packer_(packer),
        threads_(compiler.helpers(), environment.threads) {}

  // MLIR's verifier shares out the functions by itself.
  ModuleResult VerifyInput(mlir::ModuleOp module, Phase verify) override {
    if (threads_.size() == 1 || CountFunctions(module) < 2) return verify();
    // It would hang on the serial path too, where only the deadline ends that.
    if (InParallel(module, TimeLimit(), [&] { return IsOk(verify()); }))
      return v1::OUTCOME_OK;
    return RetrySerially();
  }

  std::optional<RewriteResult> Canonicalize(
      mlir::ModuleOp module, PatternSet& patterns, Numbering& numbering,
      llvm::function_ref<RewriteResult()> serially) override {
    if (!AllowsRewritingByFunction(*module.getContext()) ||
        !CanRewriteByFunction(module, patterns, job_.rewrite)) {
      return serially();
    }
    const auto poll = [this] {
      environment_.progress.Enter(record::PHASE_REWRITE);
      return environment_.interruption ? environment_.interruption()
                                       : absl::OkStatus();
    };
    // Polls come about a millisecond apart. Running out of time costs only a
    // serial execution, so the limit is short, and a hang is waited out once.
    const TimeLimit limit = {TimeoutClass::kShort,
                             2 * ScaleFor(/*bytes_per_limit=*/2'000'000)};
    std::optional<RewriteResult> result;
    const bool succeeded = InParallel(module, limit, [&] {
      result = RewriteByFunction(module,
                                 {patterns, job_.rewrite, threads_, poll,
                                  tracer_ ? &tracer_->recorder() : nullptr},
                                 numbering);
      return result.has_value();
    });
    return succeeded ? result : std::nullopt;
  }

  ModuleResult VerifyAndPrint(mlir::ModuleOp module, Phase verify,
                              Phase print) override {
    if (threads_.size() == 1)
      return Strategy::VerifyAndPrint(module, verify, print);
    const auto run = [&](size_t task) {
      if (task < 2) return IsOk(task == 0 ? print() : verify());
      if (job_.trace.enabled) packer_->Begin();
      return true;
    };
    // The printer may hang on invalid IR, which the serial path never gives it.
    const TimeLimit limit = {TimeoutClass::kUsual,
                             ScaleFor(/*bytes_per_limit=*/100'000)};
    if (InParallel(module, limit, [&] { return threads_.All(3, run); }))
      return v1::OUTCOME_OK;
    return RetrySerially();
  }

 private:
  uint32_t ScaleFor(size_t bytes_per_limit) const {
    return 1 + job_.input.bytes.size() / bytes_per_limit;
  }

  bool AllowsRewritingByFunction(mlir::MLIRContext& context) const {
    // Even a fold that fails can reorder a value's uses, and bytecode keeps
    // their order. So it would show that a settled function skips iterations.
    if (job_.output.format.is_bytecode) return false;
    if (job_.trace.diffs || job_.trace.ir || job_.trace.profile_patterns)
      return false;
    // A pattern that reads another function would see it at the wrong moment.
    return llvm::all_of(context.getLoadedDialects(),
                        [this](const mlir::Dialect* each) {
                          return compiler_.function_local_dialects().contains(
                              each->getNamespace());
                        });
  }

  // Returns whether `work` succeeded without a diagnostic.
  bool InParallel(mlir::ModuleOp module, TimeLimit limit,
                  llvm::function_ref<bool()> work) {
    mlir::MLIRContext& context = *module.getContext();
    std::atomic<bool> is_silent = true;
    const mlir::ScopedDiagnosticHandler handler(
        &context, [&](mlir::Diagnostic&) { is_silent = false; });
    environment_.progress.BeginParallelWork(limit);
    // A context with threads takes locks, so it has them only meanwhile.
    if (threads_.size() > 1) context.setThreadPool(threads_.helpers());
    const bool succeeded = work();
    context.disableMultithreading();
    environment_.progress.EndParallelWork();
    return succeeded && is_silent;
  }

  CompilerInstance& compiler_;
  const Job& job_;
  const Environment& environment_;
  Tracer* const tracer_;
  Packer* const packer_;
  const ThreadPool threads_;
};

}  // namespace

bool SuitsParallelPath(const Job& job, const record::Plan& plan,
                       const Environment& environment) {
  return job.input.bytes.size() >= environment.hooks.min_parallel_bytes &&
         !plan.serial() && plan.faults().empty() && !plan.has_search() &&
         job.pdl_patterns.empty() && job.arguments.empty() &&
         environment.hooks.observer == nullptr;
}

std::unique_ptr<Strategy> MakeParallelStrategy(CompilerInstance& compiler,
                                               const Job& job,
                                               const Environment& environment,
                                               Tracer* tracer, Packer* packer) {
  return std::make_unique<ParallelStrategy>(compiler, job, environment, tracer,
                                            packer);
}

}  // namespace canon
