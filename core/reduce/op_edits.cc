// The edits that take out ops and blocks.

#include <iterator>
#include <memory>
#include <utility>

#include "core/reduce/edits.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

namespace canon {
namespace {

bool MayErase(mlir::Operation* op) {
  return op->getParentOp() != nullptr &&
         !op->hasTrait<mlir::OpTrait::IsTerminator>() && !op->hasSuccessors();
}

// A placeholder would only give way to another.
bool IsPlaceholder(mlir::Operation* op) {
  return llvm::isa<mlir::UnrealizedConversionCastOp>(op) &&
         op->getNumOperands() == 0 && !op->use_empty();
}

void ForEachErasable(mlir::Operation* root,
                     llvm::function_ref<void(mlir::Operation*)> visit) {
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (MayErase(op)) visit(op);
  });
}

// In a graph region an op may feed itself, and MLIR would replace for ever.
void Replace(mlir::Value value, mlir::Value replacement) {
  if (value != replacement) value.replaceAllUsesWith(replacement);
}

void Fold(mlir::Operation* op, Surgeon& surgeon) {
  llvm::SmallVector<mlir::OpFoldResult> folded;
  if (mlir::failed(op->fold(folded)) || folded.empty()) return;
  const auto value = llvm::dyn_cast<mlir::Attribute>(folded[0]);
  mlir::OpBuilder builder(op);
  mlir::Operation* const constant =
      value ? op->getDialect()->materializeConstant(
                  builder, value, op->getResult(0).getType(), op->getLoc())
            : nullptr;
  if (constant == nullptr) return;
  op->replaceAllUsesWith(constant);
  surgeon.Erase(op);
}

bool MayFoldToConstant(mlir::Operation* op) {
  return op->isRegistered() && op->getNumResults() == 1 &&
         op->getNumOperands() > 0 &&
         llvm::all_of(op->getOperands(), [](mlir::Value operand) {
           return mlir::matchPattern(operand, mlir::m_Constant());
         });
}

void InlineRegion(mlir::Operation* op, mlir::Block& body, Surgeon& surgeon) {
  if (surgeon.IsErased(op)) return;
  for (mlir::Value argument : body.getArguments()) {
    if (!argument.use_empty())
      argument.replaceAllUsesWith(surgeon.Placeholder(argument.getType(), op));
  }
  const bool has_terminator = !body.empty() && !MayErase(&body.back());
  if (has_terminator && body.back().getOperandTypes() == op->getResultTypes()) {
    for (const mlir::OpResult result : op->getResults())
      Replace(result, body.back().getOperand(result.getResultNumber()));
  }
  op->getBlock()->getOperations().splice(
      op->getIterator(), body.getOperations(), body.begin(),
      has_terminator ? std::prev(body.end()) : body.end());
  surgeon.Erase(op);
}

// Puts a block's only successor, or else a return, in the place of its branch.
void FollowBranch(mlir::Operation* branch, unsigned successor,
                  Surgeon& surgeon) {
  mlir::Block* const block = branch->getBlock();
  if (&block->back() != branch) return;
  mlir::IRRewriter rewriter(branch->getContext());
  auto interface = llvm::dyn_cast<mlir::BranchOpInterface>(branch);
  mlir::Block* const next = branch->getSuccessor(successor);
  if (interface && next != block && next->getSinglePredecessor() == block &&
      interface.getSuccessorOperands(successor).getProducedOperandCount() ==
          0) {
    const llvm::SmallVector<mlir::Value> arguments(
        interface.getSuccessorOperands(successor).getForwardedOperands());
    branch->erase();
    rewriter.mergeBlocks(next, block, arguments);
  } else if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(
                 branch->getParentOp());
             function && !ReturnsOf(function).empty()) {
    rewriter.setInsertionPoint(branch);
    mlir::Operation* const exit = rewriter.clone(*ReturnsOf(function)[0]);
    for (mlir::OpOperand& operand : exit->getOpOperands())
      operand.set(surgeon.Placeholder(operand.get().getType(), exit));
    branch->erase();
  }
  static_cast<void>(
      mlir::eraseUnreachableBlocks(rewriter, *block->getParent()));
}

}  // namespace

Edits EraseOps(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  ForEachErasable(root, [&](mlir::Operation* op) {
    if (!IsPlaceholder(op))
      edits.emplace_back([op, &surgeon] { surgeon.Erase(op); });
  });
  return edits;
}

void Focus(mlir::Operation* root, int line, int distance, Surgeon& surgeon) {
  llvm::SetVector<mlir::Operation*> near;
  root->walk([&](mlir::Operation* op) {
    auto place = llvm::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
    if (op != root && place && std::cmp_equal(place.getLine(), line))
      op->walk([&](mlir::Operation* each) { near.insert(each); });
  });
  size_t next = 0;
  for (int hop = 0; hop < distance && next < near.size(); ++hop) {
    for (const size_t end = near.size(); next < end; ++next) {
      mlir::Operation* const op = near[next];
      // A constant, or a return, would lead to everything else.
      if (op->hasTrait<mlir::OpTrait::ConstantLike>() ||
          (op->hasTrait<mlir::OpTrait::ReturnLike>() &&
           op->getParentOp()->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()))
        continue;
      near.insert(op->user_begin(), op->user_end());
      for (const mlir::Value operand : op->getOperands())
        near.insert(operand.getDefiningOp() != nullptr ? operand.getDefiningOp()
                                                       : op);
    }
  }
  // What stays needs its parents, its constants, and the symbols that it names.
  mlir::SymbolTableCollection symbols;
  for (next = 0; next < near.size(); ++next) {
    mlir::Operation* const op = near[next];
    if (op != root) near.insert(op->getParentOp());
    for (const mlir::Value operand : op->getOperands()) {
      mlir::Operation* const producer = operand.getDefiningOp();
      if (producer != nullptr &&
          producer->hasTrait<mlir::OpTrait::ConstantLike>() && MayErase(op))
        near.insert(producer);
    }
    op->getAttrDictionary().walk([&](mlir::SymbolRefAttr name) {
      if (mlir::Operation* symbol = symbols.lookupNearestSymbolFrom(op, name))
        near.insert(symbol);
    });
  }
  ForEachErasable(root, [&](mlir::Operation* op) {
    if (!near.contains(op)) surgeon.Erase(op);
  });
}

Edits BypassOps(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  ForEachErasable(root, [&](mlir::Operation* op) {
    if (MayFoldToConstant(op))
      edits.emplace_back([op, &surgeon] { Fold(op, surgeon); });
    for (mlir::OpOperand& operand : op->getOpOperands()) {
      if (op->getNumResults() != 1 ||
          operand.get().getType() != op->getResult(0).getType())
        continue;
      edits.emplace_back([op, &operand, &surgeon] {
        Replace(op->getResult(0), operand.get());
        surgeon.Erase(op);
      });
    }
  });
  return edits;
}

Edits InlineRegions(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  ForEachErasable(root, [&](mlir::Operation* op) {
    for (mlir::Region& region : op->getRegions()) {
      if (region.hasOneBlock() && !llvm::isa<mlir::FunctionOpInterface>(op))
        edits.emplace_back([op, &region, &surgeon] {
          InlineRegion(op, region.front(), surgeon);
        });
    }
  });
  return edits;
}

// This edit destroys blocks at once, so of a run of them only one is applied.
Edits FollowBranches(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  const auto is_done = std::make_shared<bool>(false);
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    for (unsigned successor = 0; successor < op->getNumSuccessors();
         ++successor) {
      edits.emplace_back([=, &surgeon] {
        if (!std::exchange(*is_done, true))
          FollowBranch(op, successor, surgeon);
      });
    }
  });
  return edits;
}

}  // namespace canon
