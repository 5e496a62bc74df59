// Canonicalizes a module function by function, for the parallel path.
//
// A function stays in the processor's cache through all its iterations, takes
// no more of them than it needs, and has a thread to itself. The steps are then
// numbered as if each iteration had gone through the whole module.

#ifndef CANON_CORE_PARALLEL_FUNCTIONS_H_
#define CANON_CORE_PARALLEL_FUNCTIONS_H_

#include <functional>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "core/parallel/merge_traces.h"
#include "core/parallel/thread_pool.h"
#include "core/patterns/pattern_set.h"
#include "core/rewrite/interruption.h"
#include "core/rewrite/rewrite.h"
#include "core/trace/tracer.h"
#include "mlir/IR/BuiltinOps.h"

namespace canon {

// Counts the ops of `module`'s own level that have a body. They are all called
// functions here.
int64_t CountFunctions(mlir::ModuleOp module);

// Returns whether `options` count or order nothing across functions.
bool AllowsRewritingByFunction(const RewriteOptions& options);

// Returns whether the ops of `module`'s own level cannot affect one another.
bool HasIndependentOps(mlir::ModuleOp module, PatternSet& patterns);

// This is what some functions ask of the module's iterations.
struct Iterations {
  void Add(const Iterations& other);

  // The module iterates for as long as any function asks for it. This returns
  // nothing if a function took a step after that.
  std::optional<RewriteResult> Conclude(int64_t max_iterations) const;

  // These are the iterations that asked for another.
  llvm::SmallVector<int64_t, 4> changing;
  int64_t last_busy = 0;
};

struct RewrittenFunctions {
  Iterations iterations;
  FunctionTrace layout;  // It has only counts and spans.
};

struct ByFunction {
  PatternSet& patterns;
  const RewriteOptions& options;
  const ThreadPool& threads;
  // It is called from any thread. An error ends the work.
  Interruption interruption;
  // This is the module's tracer, or null if there is no trace.
  Tracer* tracer;
};

// Does what Rewrite does, to some `functions` of the first module of an input.
// Where that would have had to recover, or might have taken other steps, this
// returns nothing and the module must be discarded.
std::optional<RewrittenFunctions> RewriteByFunction(
    mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation*> functions,
    const ByFunction& how, Numbering& numbering);

// Returns the ops of `module`'s own level.
std::vector<mlir::Operation*> TopLevelOps(mlir::ModuleOp module);

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_FUNCTIONS_H_
