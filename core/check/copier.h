// Copies a function into nodes, again and again, and reuses the node of each op
// that is as it was.
//
// It compares every op each time, since patterns and passes change the IR
// without notice. It is not thread-safe.

#ifndef CANON_CORE_CHECK_COPIER_H_
#define CANON_CORE_CHECK_COPIER_H_

#include <cstdint>

#include "core/check/node.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/IR/Operation.h"

namespace canon::check {

// Returns whether `op` has regions that see no value from outside. Such an op
// is checked by itself, and is called a function here even if it is a module.
bool IsFunction(mlir::Operation* op);

class Copier {
 public:
  NodePtr CopyFunction(mlir::Operation* function);
  // Copies one op that lies in a function, in a new node.
  NodePtr CopyOp(mlir::Operation* op);
  Variable CopyValue(mlir::Value value);

  // Returns the latest copy of `op`, or null.
  NodePtr Find(mlir::Operation* op) const;

  // This counts the ops that the last call of CopyFunction has visited.
  int64_t visited() const { return visited_; }

  // Another op at the same address is not to be taken for this one.
  void Forget(mlir::Operation* op) {
    entries_.erase(op);
    functions_.erase(op);
  }
  // Properties that live on the heap are compared only after this.
  void NoteModified(mlir::Operation* op);

 private:
  struct Entry {
    NodePtr node;
    llvm::SmallVector<char, 32> properties = {};
    mlir::Block* block = nullptr;
    size_t position = 0;
  };

  bool HasSameContent(const Entry& entry, mlir::Operation* op) const;
  bool HasSameValues(const Node& node, mlir::Operation* op);
  std::shared_ptr<const Expansion> Expand(mlir::Operation* op);
  NodePtr CopyConstant(mlir::Operation* op);
  // `last` is null for a new op. `is_root` says to copy a function's regions.
  NodePtr Refresh(mlir::Operation* op, const NodePtr& last, bool is_root);
  // Returns false, and leaves `copy` empty, if the block is as in `last`.
  bool Refresh(mlir::Block& block, const Block* last, Block& copy);

  llvm::DenseMap<mlir::Operation*, Entry> entries_;
  // In its parent a function has another node, without regions.
  llvm::DenseMap<mlir::Operation*, NodePtr> functions_;
  // An op cannot be explained by itself.
  llvm::SmallVector<mlir::OperationName, 0> expanding_;
  uint64_t serials_ = 0;
  int64_t visited_ = 0;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_COPIER_H_
