#include "core/driver/parallel_strategy.h"

#include <atomic>

#include "core/parallel/functions.h"
#include "core/parallel/thread_pool.h"
#include "core/recovery/progress_marker.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {
namespace {

uint32_t ScaleFor(const Job& job, size_t bytes_per_limit) {
  return 1 + job.input.bytes.size() / bytes_per_limit;
}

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
    if (!SuitsRewritingByFunction(job_) ||
        !compiler_.HasOnlyFunctionLocalDialects(*module.getContext()) ||
        !HasIndependentOps(module, patterns) || CountFunctions(module) < 2) {
      return serially();
    }
    std::optional<RewriteResult> result;
    const bool succeeded = InParallel(module, ByFunctionLimit(job_), [&] {
      if (const auto rewritten =
              RewriteByFunction(module, TopLevelOps(module),
                                {patterns, job_.rewrite, threads_,
                                 ByFunctionPoll(environment_), tracer_},
                                numbering))
        result = rewritten->iterations.Conclude(job_.rewrite.max_iterations);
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
                             ScaleFor(job_, /*bytes_per_limit=*/100'000)};
    if (InParallel(module, limit, [&] { return threads_.All(3, run); }))
      return v1::OUTCOME_OK;
    return RetrySerially();
  }

 private:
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

bool SuitsRewritingByFunction(const Job& job) {
  // Even a fold that fails can reorder a value's uses, and bytecode keeps their
  // order. So it would show that a settled function skips iterations.
  return !job.output.format.is_bytecode && !job.trace.diffs && !job.trace.ir &&
         !job.trace.profile_patterns && AllowsRewritingByFunction(job.rewrite);
}

Interruption ByFunctionPoll(const Environment& environment) {
  return [&environment] {
    environment.progress.Enter(record::PHASE_REWRITE);
    return environment.interruption ? environment.interruption()
                                    : absl::OkStatus();
  };
}

// Polls come about a millisecond apart. Running out of time costs only a serial
// execution, so the limit is short, and a hang is waited out once.
TimeLimit ByFunctionLimit(const Job& job) {
  return {TimeoutClass::kShort,
          2 * ScaleFor(job, /*bytes_per_limit=*/2'000'000)};
}

bool SuitsParallelPath(const Job& job, const record::Plan& plan,
                       const Environment& environment) {
  return job.input.bytes.size() >= environment.hooks.min_parallel_bytes &&
         !plan.serial() && plan.faults().empty() && !plan.has_search() &&
         job.pdl_patterns.empty() && job.arguments.empty() &&
         !job.checks_rewrites() && !job.reduction &&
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
