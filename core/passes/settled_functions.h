// Spares a pipeline's later canonicalize the functions that an earlier one has
// brought to a fixed point, and that are still exactly as it left them.
//
// This is right only if no pattern looks into another function. It serves one
// module, and is not thread-safe.

#ifndef CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_
#define CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_

#include <cstdint>
#include <string>
#include "core/patterns/pattern_set.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

class SettledFunctions {
 public:
  // Call this before each pass, with the op that it runs on.
  void NotePass(mlir::Operation* op);

  // Calls `rewrite`, which canonicalizes `root` with these `options`. Meanwhile
  // the settled functions have no bodies. `rewrite` returns whether doing the
  // same again would have no effect at all.
  void Canonicalize(mlir::Operation* root, PatternSet& patterns,
                    const std::string& options,
                    llvm::function_ref<bool()> rewrite);

 private:
  // The fingerprints hold only for this root and these options, and while the
  // symbols that a pattern may look up stay the same.
  mlir::Operation* root_ = nullptr;
  bool is_root_module_ = false;
  std::string options_;
  uint64_t symbols_ = 0;
  llvm::DenseMap<mlir::Operation*, uint64_t> fingerprints_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_
