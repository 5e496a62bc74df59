// Knows which ops are dead, although the engine has yet to erase them.
//
// It borrows the ids of one module's rewrite. It is not thread-safe.

#ifndef CANON_CORE_TRACE_LIVENESS_H_
#define CANON_CORE_TRACE_LIVENESS_H_

#include <utility>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Operation.h"

namespace canon {

class Liveness {
 public:
  // Finds the ops under `root` that are dead from the start: those that only
  // dead ops use, those inside dead ops, and those in unreachable blocks.
  Liveness(mlir::Operation* root, const OpIds& ids);

  bool IsDead(mlir::Operation* op) const { return dead_.contains(op); }

  // Appends to `found` those of `suspects` that have just died, and in turn the
  // ops that only they used. Each op is found once.
  void FindNewlyDead(llvm::SmallVectorImpl<mlir::Operation*>& suspects,
                     std::vector<OpId>& found);

  // Call this for an op that is erased, or that has taken over live uses.
  void Forget(mlir::Operation* op) { dead_.erase(op); }

 private:
  void Survey(mlir::Region& region, bool inside_dead_op);
  bool HasLiveUser(mlir::Operation* op);
  bool HasNoLiveUseOrEffect(mlir::Operation* op);

  const OpIds& ids_;
  llvm::DenseSet<mlir::Operation*, OpMapInfo> dead_;
  // This remembers a live user that came after many dead ones, so that those
  // need no second scan.
  llvm::DenseMap<mlir::Operation*, std::pair<mlir::Operation*, OpId>> witness_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_LIVENESS_H_
