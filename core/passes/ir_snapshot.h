// A copy of an op's contents, which can be put back along with the ids of its
// ops. A pass cannot be interrupted, so this is how a run stops inside one.
//
// It borrows the op and the ids, and is not thread-safe.

#ifndef CANON_CORE_PASSES_IR_SNAPSHOT_H_
#define CANON_CORE_PASSES_IR_SNAPSHOT_H_

#include <optional>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"

namespace canon {

class IrSnapshot {
 public:
  IrSnapshot(mlir::Operation* op, OpIds& ids)
      : op_(op), ids_(ids), copy_(op->clone()) {
    op->walk([this](mlir::Operation* each) {
      copy_ids_.push_back(ids_.Find(each));
    });
  }

  // Call this at most once.
  void Restore() {
    op_->walk([this](mlir::Operation* each) { ids_.Forget(each); });
    for (auto [region, copied] :
         llvm::zip(op_->getRegions(), copy_->getRegions()))
      region.takeBody(copied);
    op_->setAttrs(copy_->getAttrDictionary());
    op_->setLoc(copy_->getLoc());
    auto id = copy_ids_.begin();
    op_->walk([&](mlir::Operation* each) {
      ids_.Forget(each);
      if (const std::optional<OpId> known = *id++) ids_.Assign(each, *known);
    });
  }

 private:
  mlir::Operation* const op_;
  OpIds& ids_;
  mlir::OwningOpRef<mlir::Operation*> copy_;
  std::vector<std::optional<OpId>> copy_ids_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_IR_SNAPSHOT_H_
