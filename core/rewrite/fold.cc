#include "core/rewrite/fold.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/Dialect.h"

namespace canon {

FoldResult Fold(mlir::Operation* op, mlir::RewriterBase& rewriter) {
  llvm::SmallVector<mlir::OpFoldResult, 2> folded;
  if (mlir::failed(op->fold(folded))) return {};
  if (folded.empty()) {
    rewriter.modifyOpInPlace(op, [] {});
    return {.folded = true};
  }
  if (folded.size() != op->getNumResults()) {
    return {.refusal = llvm::formatv("{0} results instead of {1}",
                                     folded.size(), op->getNumResults())};
  }

  llvm::SmallVector<mlir::Value, 2> replacements;
  llvm::SmallVector<mlir::Operation*, 2> constants;
  const auto abandon = [&](FoldResult result) {
    for (mlir::Operation* constant : constants) rewriter.eraseOp(constant);
    return result;
  };
  rewriter.setInsertionPoint(op);
  for (const auto [result, type] : llvm::zip(folded, op->getResultTypes())) {
    auto value = llvm::dyn_cast<mlir::Value>(result);
    if (!value) {
      mlir::Operation* constant = op->getDialect()->materializeConstant(
          rewriter, llvm::cast<mlir::Attribute>(result), type, op->getLoc());
      // A dialect is free to have no op for some constants.
      if (constant == nullptr) return abandon({});
      constants.push_back(constant);
      value = constant->getResult(0);
    }
    if (value.getType() != type) {
      return abandon(
          {.refusal = llvm::formatv("a result of type '{0}' instead of '{1}'",
                                    value.getType(), type)});
    }
    replacements.push_back(value);
  }
  rewriter.replaceOp(op, replacements);
  return {.folded = true};
}

}  // namespace canon
