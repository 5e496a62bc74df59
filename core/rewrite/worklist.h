// The ops still to visit: a stack without duplicates, which follows changes to
// the IR by listening to the rewriter. Its order decides the output, so it is
// the order of mlir-opt. It is not thread-safe.

#ifndef CANON_CORE_REWRITE_WORKLIST_H_
#define CANON_CORE_REWRITE_WORKLIST_H_

#include <cstddef>
#include <vector>

#include "core/rewrite/op_map.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

class Worklist final : public mlir::RewriterBase::Listener {
 public:
  // It holds only ops that are nested in `root`.
  Worklist(mlir::Operation* root, unsigned expected_ops)
      : root_(root), slots_(expected_ops) {}

  bool empty() const { return slots_.empty(); }

  // Pushes `op` and then its ancestors. An op already waiting keeps its place.
  void Push(mlir::Operation* op);

  // Does what Push does, without a walk to the root for each op. Use it only
  // before the first Pop, since until then all ancestors of a waiting op wait
  // too.
  void Seed(mlir::Operation* op);

  // The worklist must not be empty.
  mlir::Operation* Pop();

  void Reverse();
  void Clear();

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationErased(mlir::Operation* op) override;

 private:
  mlir::Operation* const root_;
  // An entry is null if its op was erased.
  std::vector<mlir::Operation*> stack_;
  OpMap<uint32_t> slots_;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_WORKLIST_H_
