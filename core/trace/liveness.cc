#include "core/trace/liveness.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace canon {

Liveness::Liveness(mlir::Operation* root, const OpIds& ids) : ids_(ids) {
  for (mlir::Region& region : root->getRegions()) {
    Survey(region, /*inside_dead_op=*/false);
  }
}

void Liveness::Survey(mlir::Region& region, bool inside_dead_op) {
  if (region.empty()) return;
  // This goes backwards, so that users are judged before the ops they use.
  const auto survey_block = [this](mlir::Block& block, bool all_dead) {
    for (mlir::Operation& op : llvm::reverse(block)) {
      const bool dead = all_dead || HasNoLiveUseOrEffect(&op);
      if (dead) dead_.insert(&op);
      for (mlir::Region& nested : op.getRegions()) Survey(nested, dead);
    }
  };
  if (region.hasOneBlock()) return survey_block(region.front(), inside_dead_op);

  const auto reachable = llvm::to_vector(llvm::post_order(&region.front()));
  const llvm::DenseSet<mlir::Block*> is_reachable(reachable.begin(),
                                                  reachable.end());
  for (mlir::Block& block : region) {
    if (!is_reachable.contains(&block)) survey_block(block, /*all_dead=*/true);
  }
  for (mlir::Block* block : reachable) survey_block(*block, inside_dead_op);
}

bool Liveness::HasLiveUser(mlir::Operation* op) {
  if (const auto [user, id] = witness_.lookup(op);
      user != nullptr && ids_.Find(user) == id && !IsDead(user) &&
      llvm::any_of(user->getOperands(), [op](mlir::Value operand) {
        return operand.getDefiningOp() == op;
      })) {
    return true;
  }
  bool passed_dead_user = false;
  for (mlir::Operation* user : op->getUsers()) {
    if (IsDead(user)) {
      passed_dead_user = true;
      continue;
    }
    if (const auto id = passed_dead_user ? ids_.Find(user) : std::nullopt) {
      witness_[op] = {user, *id};
    }
    return true;
  }
  return false;
}

bool Liveness::HasNoLiveUseOrEffect(mlir::Operation* op) {
  return !HasLiveUser(op) && mlir::wouldOpBeTriviallyDead(op);
}

void Liveness::FindNewlyDead(llvm::SmallVectorImpl<mlir::Operation*>& suspects,
                             std::vector<OpId>& found) {
  while (!suspects.empty()) {
    mlir::Operation* op = suspects.pop_back_val();
    // A suspect without an id has been erased since.
    const std::optional<OpId> id = ids_.Find(op);
    if (!id || IsDead(op) || !HasNoLiveUseOrEffect(op)) continue;
    found.push_back(*id);
    op->walk([&](mlir::Operation* dying) {
      dead_.insert(dying);
      for (const mlir::Value operand : dying->getOperands()) {
        if (mlir::Operation* producer = operand.getDefiningOp()) {
          suspects.push_back(producer);
        }
      }
    });
  }
}

}  // namespace canon
