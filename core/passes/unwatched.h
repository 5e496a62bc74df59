// Runs a pass in a program whose hooks MLIR does not call. Nothing is known
// then of what the pass does, so the run must not be traced.

#ifndef CANON_CORE_PASSES_UNWATCHED_H_
#define CANON_CORE_PASSES_UNWATCHED_H_

#include "core/rewrite/stepper.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

inline constexpr char kCannotWatchPasses[] =
    "this program was linked so that it cannot see inside MLIR's passes";

// The stepper must have begun `pass`. The whole pass is one step, after which
// the ops inside its op have new ids.
void RunUnwatched(Stepper& stepper, const PassRun& pass,
                  llvm::function_ref<void()> run);

}  // namespace canon

#endif  // CANON_CORE_PASSES_UNWATCHED_H_
