#include "core/reduce/surgeon.h"

#include <iterator>

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace canon {
namespace {

// Gives a function the type that its entry block and its first return have.
void UpdateSignature(mlir::FunctionOpInterface function) {
  const auto returns = ReturnsOf(function);
  const mlir::Type type = function.cloneTypeWith(
      function.front().getArgumentTypes(),
      returns.empty() ? mlir::TypeRange(function.getResultTypes())
                      : mlir::TypeRange(returns[0]->getOperands()));
  // The LLVM dialect has no type for some signatures.
  if (type) function.setType(type);
}

}  // namespace

llvm::SmallVector<mlir::Operation*> ReturnsOf(
    mlir::FunctionOpInterface function) {
  llvm::SmallVector<mlir::Operation*> returns;
  for (mlir::Block& block : function.getFunctionBody()) {
    if (!block.empty() && block.back().hasTrait<mlir::OpTrait::ReturnLike>())
      returns.push_back(&block.back());
  }
  return returns;
}

Surgeon::Surgeon(mlir::Operation* root) {
  root->walk([this](mlir::Operation* op) {
    op->getAttrDictionary().walk([this](mlir::SymbolRefAttr symbol) {
      used_symbols_.insert(symbol.getLeafReference());
    });
  });
}

bool Surgeon::HasFreeSignature(mlir::Operation* op) const {
  auto function = llvm::dyn_cast_if_present<mlir::FunctionOpInterface>(op);
  return function && !function.isExternal() &&
         !used_symbols_.contains(function.getNameAttr());
}

mlir::FunctionOpInterface Surgeon::FreeFunctionAround(
    mlir::Operation* op) const {
  mlir::Operation* const isolated =
      op->getParentWithTrait<mlir::OpTrait::IsIsolatedFromAbove>();
  return HasFreeSignature(isolated)
             ? llvm::cast<mlir::FunctionOpInterface>(isolated)
             : nullptr;
}

mlir::Value Surgeon::Placeholder(mlir::Type type, mlir::Operation* op) {
  if (mlir::FunctionOpInterface function = FreeFunctionAround(op)) {
    changed_.insert(function);
    return function.front().addArgument(type, op->getLoc());
  }
  mlir::OpBuilder builder(op);
  return mlir::UnrealizedConversionCastOp::create(builder, op->getLoc(), type,
                                                  mlir::ValueRange())
      .getResult(0);
}

bool Surgeon::IsErased(mlir::Operation* op) const {
  while (op != nullptr && !erased_.contains(op)) op = op->getParentOp();
  return op != nullptr;
}

void Surgeon::Return(mlir::Value value) {
  mlir::FunctionOpInterface function =
      FreeFunctionAround(value.getDefiningOp());
  if (!function || value.getParentBlock() != &function.front() ||
      !llvm::isa<mlir::FunctionType>(function.getFunctionType()))
    return;
  for (mlir::Operation* each : ReturnsOf(function))
    each->insertOperands(each->getNumOperands(), value);
  changed_.insert(function);
}

void Surgeon::Finish() {
  llvm::SmallVector<mlir::Operation*> outermost;
  llvm::copy_if(
      erased_, std::back_inserter(outermost),
      [this](mlir::Operation* op) { return !IsErased(op->getParentOp()); });
  llvm::SetVector<mlir::Value> bereft;
  for (mlir::Operation* op : outermost) {
    op->walk([&](mlir::Operation* each) {
      for (const mlir::Value operand : each->getOperands()) {
        mlir::Operation* const producer = operand.getDefiningOp();
        if (producer != nullptr && !IsErased(producer) &&
            !producer->hasTrait<mlir::OpTrait::ConstantLike>())
          bereft.insert(operand);
      }
    });
  }
  for (mlir::Operation* op : outermost) op->dropAllReferences();
  for (mlir::Operation* op : outermost) {
    for (mlir::Value result : op->getResults()) {
      if (!result.use_empty())
        result.replaceAllUsesWith(Placeholder(result.getType(), op));
    }
  }
  for (const mlir::Value value : bereft) {
    if (value.use_empty()) Return(value);
  }
  for (mlir::Operation* function : changed_)
    UpdateSignature(llvm::cast<mlir::FunctionOpInterface>(function));
  for (mlir::Operation* op : outermost) op->erase();
}

}  // namespace canon
