// Infers what a pass did by comparing the IR before and after it, since a pass
// reports nothing.
//
// An op that op_matching.h pairs with an older one is that op. Any other op is
// new, and comes from the older ops that have its location. Where an op's users
// now use another op's result, the other op replaced it.
//
// It serves one run of a pass, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_PASSES_PASS_IR_DIFF_H_
#define CANON_CORE_PASSES_PASS_IR_DIFF_H_

#include <vector>

#include "core/passes/op_matching.h"
#include "core/rewrite/op_ids.h"
#include "core/rewrite/pass_effects.h"

namespace canon {

class PassIrDiff {
 public:
  // Call this before the pass runs on `root`.
  PassIrDiff(mlir::Operation* root, OpIds& ids);

  // Call this after the pass. It gives the ops their ids again.
  PassEffects Compare();

 private:
  void Describe(std::vector<OpSummary>& ops);
  void FindReplacements(PassEffects& effects) const;
  void FindParents(PassEffects& effects) const;

  mlir::Operation* const root_;
  OpIds& ids_;
  std::vector<OpSummary> before_;
  std::vector<OpSummary> after_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_PASS_IR_DIFF_H_
