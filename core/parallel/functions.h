// Canonicalizes a module function by function. It is a Shortcut.
//
// A function stays in the processor's cache through all its iterations, takes
// no more of them than it needs, and has a thread to itself. The steps are then
// numbered as if each iteration had gone through the whole module.

#ifndef CANON_CORE_PARALLEL_FUNCTIONS_H_
#define CANON_CORE_PARALLEL_FUNCTIONS_H_

#include <functional>
#include <optional>

#include "absl/status/status.h"
#include "core/ir/crew.h"
#include "core/patterns/pattern_set.h"
#include "core/rewrite/interruption.h"
#include "core/rewrite/rewrite.h"
#include "core/trace/tracer.h"
#include "mlir/IR/BuiltinOps.h"

namespace canon {

// The ops of `module`'s own level that have a body. They are all called
// functions here.
int64_t CountFunctions(mlir::ModuleOp module);

// Whether the ops of `module`'s own level keep to themselves, and `options`
// count or order nothing across them.
bool CanRewriteByFunction(mlir::ModuleOp module, PatternSet& patterns,
                          const RewriteOptions& options);

struct ByFunction {
  PatternSet& patterns;
  const RewriteOptions& options;
  const Crew& crew;
  // Is called from any thread. An error ends the work.
  Interruption interruption;
  // May be null. Has begun the module.
  Tracer* tracer;
};

// Like Rewrite, for the first module of a run. Returns nothing, and leaves the
// module spoilt, where that would have had to recover or might have taken other
// steps.
std::optional<RewriteResult> RewriteByFunction(mlir::ModuleOp module,
                                               const ByFunction& how,
                                               Numbering& numbering);

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_FUNCTIONS_H_
