// Spares a pipeline's later canonicalize the functions that an earlier one has
// brought to a fixed point, and that are still exactly as it left them.
//
// This is right only if no pattern looks into another function. It serves one
// module, and is not thread-safe.

#ifndef CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_
#define CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_

#include <cstdint>
#include <string>
#include <vector>
#include "core/patterns/pattern_set.h"
#include "core/rewrite/op_ids.h"
#include "llvm/ADT/DenseMap.h"

namespace canon {

class SettledFunctions {
 public:
  // It borrows the ids of the module's ops.
  explicit SettledFunctions(const OpIds& ids) : ids_(ids) {}
  ~SettledFunctions() { Restore(/*has_settled=*/false); }

  // Call this before each pass that is not a canonicalize.
  void BeforeOtherPass(mlir::Operation* op);

  // Takes the bodies of the settled functions away, before `root` is
  // canonicalized with these `options`. No observer has to walk them then.
  void Hide(mlir::Operation* root, PatternSet& patterns,
            const std::string& options);

  // Puts them back. `has_settled` says whether canonicalizing the others again
  // would have no effect at all.
  void Restore(bool has_settled);

 private:
  const OpIds& ids_;
  // The fingerprints hold only for this root and these options, and while the
  // symbols that a pattern may look up stay the same.
  mlir::Operation* root_ = nullptr;
  bool is_root_module_ = false;
  std::string options_;
  uint64_t symbols_ = 0;
  llvm::DenseMap<mlir::Operation*, uint64_t> fingerprints_;
  bool may_be_outdated_ = false;
  // These two pair up, between Hide and Restore.
  std::vector<mlir::Operation*> functions_;
  std::vector<mlir::Region> bodies_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_SETTLED_FUNCTIONS_H_
