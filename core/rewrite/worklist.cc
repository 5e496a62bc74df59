#include "core/rewrite/worklist.h"

#include <algorithm>

namespace canon {
namespace {

bool HasAtMostOneUserBesides(mlir::Value value, mlir::Operation* leaving) {
  mlir::Operation* remaining = nullptr;
  for (mlir::Operation* user : value.getUsers()) {
    if (user == leaving) continue;
    if (remaining != nullptr && user != remaining) return false;
    remaining = user;
  }
  return true;
}

}  // namespace

void Worklist::Push(mlir::Operation* op) {
  // A pattern may be filling a region that it has not attached yet.
  if (!root_->isProperAncestor(op)) return;
  for (; op != root_; op = op->getParentOp()) {
    if (slots_.try_emplace(op, stack_.size()).second) stack_.push_back(op);
  }
}

void Worklist::Seed(mlir::Operation* op) {
  for (; op != root_ && slots_.try_emplace(op, stack_.size()).second;
       op = op->getParentOp()) {
    stack_.push_back(op);
  }
}

mlir::Operation* Worklist::Pop() {
  mlir::Operation* op = nullptr;
  while (op == nullptr) {
    op = stack_.back();
    stack_.pop_back();
  }
  slots_.erase(op);
  return op;
}

void Worklist::Reverse() {
  std::ranges::reverse(stack_);
  for (auto& [op, slot] : slots_) slot = stack_.size() - 1 - slot;
}

void Worklist::Clear() {
  stack_.clear();
  slots_.clear();
}

void Worklist::notifyOperationInserted(mlir::Operation* op,
                                       mlir::OpBuilder::InsertPoint) {
  Push(op);
}

void Worklist::notifyOperationModified(mlir::Operation* op) { Push(op); }

void Worklist::notifyOperationErased(mlir::Operation* op) {
  // A producer left with no user may be dead, and many patterns wait for one
  // left with a single user. Operands are null in a block being torn down.
  for (const mlir::Value operand : op->getOperands()) {
    mlir::Operation* producer = operand ? operand.getDefiningOp() : nullptr;
    if (producer != nullptr && HasAtMostOneUserBesides(operand, op)) {
      Push(producer);
    }
  }
  if (const auto waiting = slots_.find(op); waiting != slots_.end()) {
    stack_[waiting->second] = nullptr;
    slots_.erase(waiting);
  }
}

}  // namespace canon
