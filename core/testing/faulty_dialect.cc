#include "core/testing/faulty_dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {
namespace {

using Attributes = llvm::ArrayRef<mlir::Attribute>;
using Folded = llvm::SmallVectorImpl<mlir::OpFoldResult>;

// Drops the operands of its op's user, which the verifier will not like.
struct BreakUser : mlir::RewritePattern {
  explicit BreakUser(mlir::MLIRContext* context)
      : RewritePattern("faulty.break_ir", /*benefit=*/1, context) {}

  mlir::LogicalResult matchAndRewrite(
      mlir::Operation* op, mlir::PatternRewriter& rewriter) const override {
    mlir::Operation* user = *op->user_begin();
    rewriter.modifyOpInPlace(user, [user] { user->setOperands({}); });
    rewriter.eraseOp(op);
    return mlir::success();
  }
};

class FaultyDialect : public mlir::ExtensibleDialect {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyDialect)

  static llvm::StringRef getDialectNamespace() { return "faulty"; }

  explicit FaultyDialect(mlir::MLIRContext* context)
      : ExtensibleDialect(getDialectNamespace(), context,
                          mlir::TypeID::get<FaultyDialect>()) {
    const auto fold_to_operand = [](mlir::Operation* op, Attributes,
                                    Folded& folded) {
      folded.push_back(op->getOperand(0));
      return mlir::success();
    };
    AddOp("wrong_value", fold_to_operand);
    AddOp("wrong_count", fold_to_operand);
    AddOp("wrong_constant",
          [](mlir::Operation* op, Attributes, Folded& folded) {
            folded.push_back(mlir::UnitAttr::get(op->getContext()));
            return mlir::success();
          });
    AddOp("break_ir", [](mlir::Operation*, Attributes, Folded&) {
      return mlir::failure();
    });
    AddOp("spin", [](mlir::Operation*, Attributes, Folded&) {
      return mlir::success();
    });
  }

  mlir::Operation* materializeConstant(mlir::OpBuilder& builder,
                                       mlir::Attribute, mlir::Type,
                                       mlir::Location location) override {
    return mlir::UnrealizedConversionCastOp::create(
        builder, location, builder.getI1Type(), mlir::ValueRange());
  }

  void getCanonicalizationPatterns(
      mlir::RewritePatternSet& patterns) const override {
    patterns.addWithLabel<BreakUser>({"harmful"}, getContext());
  }

 private:
  void AddOp(llvm::StringRef name, mlir::OperationName::FoldHookFn fold) {
    const auto accept = [](mlir::Operation*) { return mlir::success(); };
    auto op = mlir::DynamicOpDefinition::get(name, this, accept, accept);
    op->setFoldHookFn(std::move(fold));
    registerDynamicOp(std::move(op));
  }
};

}  // namespace

void RegisterFaultyDialect(mlir::DialectRegistry& registry) {
  registry.insert<FaultyDialect>();
}

}  // namespace canon
