#include "core/trace/block_merges.h"

#include <utility>

namespace canon {

BlockMerges::BlockMerges(mlir::Operation* root) {
  root->walk([this](mlir::Block* block) {
    for (mlir::BlockOperand& use : block->getUses()) {
      branches_to_[block].push_back({use.getOwner(), use.getOperandNumber()});
    }
  });
}

mlir::Block* BlockMerges::NoteErasure(mlir::Operation* op) {
  erased_.insert(op);
  // A block is erased from its terminator up.
  mlir::Block* block = op->getBlock();
  const auto entry = branches_to_.find(block);
  if (entry == branches_to_.end() || op != &block->back()) return nullptr;
  const llvm::SmallVector<Branch, 2> branches = std::move(entry->second);
  branches_to_.erase(entry);

  for (const Branch& branch : branches) {
    if (erased_.contains(branch.terminator)) continue;
    mlir::Block* target = branch.terminator->getSuccessor(branch.successor);
    // Branches to an unreachable block are left as they are, or cut.
    if (target == nullptr || target == block) continue;
    branches_to_[target].append(branches);
    return target;
  }
  return nullptr;
}

}  // namespace canon
