// The ops still to visit: a stack without duplicates, which follows changes to
// the IR by listening to the rewriter. Its order decides the output, so it is
// the order of mlir-opt. Not thread-safe.

#ifndef CANON_CORE_REWRITE_WORKLIST_H_
#define CANON_CORE_REWRITE_WORKLIST_H_

#include <cstddef>
#include <vector>

#include "core/rewrite/op_map.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

class Worklist final : public mlir::RewriterBase::Listener {
 public:
  // Holds only ops nested in `root`.
  Worklist(mlir::Operation* root, unsigned expected_ops)
      : root_(root), slots_(expected_ops) {}

  bool empty() const { return slots_.empty(); }

  // Pushes `op` and then its ancestors. An op already waiting keeps its place.
  void Push(mlir::Operation* op);

  // Push, without a walk to the root for each op. It holds only until the first
  // Pop, as until then a waiting op's ancestors all wait.
  void Seed(mlir::Operation* op);

  // Must not be empty.
  mlir::Operation* Pop();

  void Reverse();
  void Clear();

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationErased(mlir::Operation* op) override;

 private:
  mlir::Operation* const root_;
  std::vector<mlir::Operation*> stack_;  // Null where an op was erased.
  OpMap<uint32_t> slots_;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_WORKLIST_H_
