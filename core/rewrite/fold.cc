#include "core/rewrite/fold.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Dialect.h"

namespace canon {
namespace {

mlir::InFlightDiagnostic WarnOfRefusal(mlir::Operation* op) {
  return mlir::emitWarning(op->getLoc())
         << "left out the fold of '" << op->getName() << "', which gave ";
}

}  // namespace

FoldResult Fold(mlir::Operation* op, mlir::RewriterBase& rewriter) {
  llvm::SmallVector<mlir::OpFoldResult, 2> folded;
  if (mlir::failed(op->fold(folded))) return FoldResult::kNothingToFold;
  if (folded.empty()) {
    rewriter.modifyOpInPlace(op, [] {});
    return FoldResult::kFolded;
  }
  if (folded.size() != op->getNumResults()) {
    WarnOfRefusal(op) << folded.size() << " results instead of "
                      << op->getNumResults();
    return FoldResult::kRefused;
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
      if (constant == nullptr) return abandon(FoldResult::kNothingToFold);
      constants.push_back(constant);
      value = constant->getResult(0);
    }
    if (value.getType() != type) {
      WarnOfRefusal(op) << "a result of type " << value.getType()
                        << " instead of " << type;
      return abandon(FoldResult::kRefused);
    }
    replacements.push_back(value);
  }
  rewriter.replaceOp(op, replacements);
  return FoldResult::kFolded;
}

}  // namespace canon
