#include "core/recovery/self_feeding.h"

#include "llvm/ADT/SetVector.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/RegionKindInterface.h"

namespace canon {

bool IsNearFeedback(mlir::Operation* op) {
  constexpr size_t kMaxVisits = 8;
  llvm::SmallSetVector<mlir::Operation*, 32> users;
  users.insert(op);
  for (size_t i = 0; i < users.size() && i < kMaxVisits; ++i) {
    for (const mlir::Value operand :
         users[i]->getOperands().take_front(kMaxVisits)) {
      mlir::Operation* producer = operand ? operand.getDefiningOp() : nullptr;
      if (producer == op || producer == users[i]) return true;
      if (producer != nullptr) users.insert(producer);
    }
  }
  return false;
}

bool MayHoldFeedback(mlir::Operation* op) {
  mlir::Block* block = op->getBlock();
  return block != nullptr && op->getNumOperands() > 0 &&
         (!block->isEntryBlock() ||
          mlir::mayBeGraphRegion(*block->getParent()));
}

}  // namespace canon
