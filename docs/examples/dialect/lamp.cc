#include "lamp.h"

#include "canon/semantics.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace lamp {
namespace {

// One operand, one result, and no effects.
template <typename Self>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR needs them.
struct LampOp
    : mlir::Op<Self, mlir::OpTrait::OneOperand, mlir::OpTrait::OneResult,
               mlir::MemoryEffectOpInterface::Trait> {
  using LampOp::Op::Op;

  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>&) {
  }
};

struct FlipOp : LampOp<FlipOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FlipOp)
  using LampOp::LampOp;
  static llvm::StringRef getOperationName() { return "lamp.flip"; }

  mlir::OpFoldResult fold(llvm::ArrayRef<mlir::Attribute>) {
    auto inner = getOperand().getDefiningOp<FlipOp>();
    return inner ? inner.getOperand() : mlir::OpFoldResult();
  }
};

struct WireOp : LampOp<WireOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WireOp)
  using LampOp::LampOp;
  static llvm::StringRef getOperationName() { return "lamp.wire"; }
};

struct DimOp : LampOp<DimOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DimOp)
  using LampOp::LampOp;
  static llvm::StringRef getOperationName() { return "lamp.dim"; }

  mlir::IntegerAttr By() {
    return (*this)->getAttrOfType<mlir::IntegerAttr>("by");
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  mlir::LogicalResult verify() {
    return By() ? mlir::success() : emitOpError("needs 'by'");
  }
  static void getCanonicalizationPatterns(mlir::RewritePatternSet& patterns,
                                          mlir::MLIRContext* context);
};

struct JoinDims : mlir::OpRewritePattern<DimOp> {
  using OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(
      DimOp dim, mlir::PatternRewriter& rewriter) const override {
    auto inner = dim.getOperand().getDefiningOp<DimOp>();
    if (!inner) return mlir::failure();
    rewriter.modifyOpInPlace(dim, [&] {
      dim->setAttr("by", rewriter.getI64IntegerAttr(dim.By().getInt() +
                                                    inner.By().getInt()));
      dim->setOperand(0, inner.getOperand());
    });
    return mlir::success();
  }
};

void DimOp::getCanonicalizationPatterns(mlir::RewritePatternSet& patterns,
                                        mlir::MLIRContext* context) {
  patterns.addWithLabel<JoinDims>({"lamp-joins"}, context);
}

struct LookThroughWires : mlir::RewritePattern {
  explicit LookThroughWires(mlir::MLIRContext* context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  mlir::LogicalResult matchAndRewrite(
      mlir::Operation* op, mlir::PatternRewriter& rewriter) const override {
    for (mlir::OpOperand& operand : op->getOpOperands()) {
      if (auto wire = operand.get().getDefiningOp<WireOp>()) {
        rewriter.modifyOpInPlace(op, [&] { operand.set(wire.getOperand()); });
        return mlir::success();
      }
    }
    return mlir::failure();
  }
};

// This tells --check-rewrites that a wire gives its operand, and that a flip
// inverts it.
struct LampSemantics : canon::SemanticsInterface {
  using SemanticsInterface::SemanticsInterface;

  std::optional<llvm::SmallVector<mlir::Value>> Expand(
      mlir::OpBuilder& builder, mlir::Operation* op,
      mlir::ValueRange operands) const override {
    const mlir::Value input = operands[0];
    if (llvm::isa<WireOp>(op)) return {{input}};
    // Loading a dialect here could change what the passes do.
    if (!llvm::isa<FlipOp>(op) || !input.getType().isSignlessInteger() ||
        getContext()->getLoadedDialect("arith") == nullptr)
      return std::nullopt;
    const auto build = [&](llvm::StringRef name, mlir::ValueRange from,
                           llvm::ArrayRef<mlir::NamedAttribute> attributes) {
      return builder
          .create(op->getLoc(), builder.getStringAttr(name), from,
                  input.getType(), attributes)
          ->getResult(0);
    };
    const mlir::Value ones =
        build("arith.constant", {},
              builder.getNamedAttr(
                  "value", builder.getIntegerAttr(
                               input.getType(),
                               llvm::APInt::getAllOnes(
                                   input.getType().getIntOrFloatBitWidth()))));
    return {{build("arith.xori", {input, ones}, {})}};
  }
};

struct LampDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LampDialect)
  static llvm::StringRef getDialectNamespace() { return "lamp"; }

  explicit LampDialect(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context,
                mlir::TypeID::get<LampDialect>()) {
    addOperations<FlipOp, WireOp, DimOp>();
    addInterfaces<LampSemantics>();
  }

  void getCanonicalizationPatterns(
      mlir::RewritePatternSet& patterns) const override {
    patterns.add<LookThroughWires>(getContext());
  }
};

struct CountPass : mlir::PassWrapper<CountPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CountPass)

  llvm::StringRef getArgument() const override { return "lamp-count"; }
  llvm::StringRef getDescription() const override {
    return "Count the lamp dialect's ops";
  }

  void runOnOperation() override {
    int64_t count = 0;
    getOperation()->walk([&](mlir::Operation* op) {
      if (llvm::isa<FlipOp, WireOp, DimOp>(op)) ++count;
    });
    getOperation()->setAttr(
        "lamp.count", mlir::Builder(&getContext()).getI64IntegerAttr(count));
  }
};

}  // namespace

void RegisterDialect(mlir::DialectRegistry& registry) {
  registry.insert<LampDialect>();
}

void RegisterPasses() { mlir::PassRegistration<CountPass>(); }

}  // namespace lamp
