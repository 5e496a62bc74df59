// Works out which block another was merged into, which MLIR never says: it is
// the block that the other's predecessors now branch to.
//
// It serves one region simplification. It is not thread-safe.

#ifndef CANON_CORE_TRACE_BLOCK_MERGES_H_
#define CANON_CORE_TRACE_BLOCK_MERGES_H_

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Operation.h"

namespace canon {

class BlockMerges {
 public:
  // Notes the branches under `root`, before the simplification.
  explicit BlockMerges(mlir::Operation* root);

  // Call this for each op that is about to be erased. If that begins the
  // erasure of a merged block, which is still whole, this returns the block
  // that replaces it.
  mlir::Block* NoteErasure(mlir::Operation* op);

 private:
  struct Branch {
    mlir::Operation* terminator;  // It dangles once it is in `erased_`.
    unsigned successor;
  };

  llvm::DenseMap<mlir::Block*, llvm::SmallVector<Branch, 2>> branches_to_;
  llvm::DenseSet<mlir::Operation*> erased_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_BLOCK_MERGES_H_
