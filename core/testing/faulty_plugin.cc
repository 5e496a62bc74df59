// The faulty dialect as a plugin, with these passes:
//
//   faulty-crash    crashes
//   faulty-inspect  remarks on each function, and crashes at a faulty.count
//   faulty-convert  converts faulty.ping. It first tries faulty.pong, which is
//                   illegal, and then faulty.count, which takes an `n`

#include <csignal>
#include <utility>

#include "core/testing/faulty_dialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Transforms/DialectConversion.h"

namespace {

struct CrashPass : mlir::PassWrapper<CrashPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CrashPass)

  llvm::StringRef getArgument() const override { return "faulty-crash"; }
  void runOnOperation() override { raise(SIGSEGV); }
};

struct InspectPass : mlir::PassWrapper<InspectPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(InspectPass)

  llvm::StringRef getArgument() const override { return "faulty-inspect"; }
  void runOnOperation() override {
    getOperation()->walk<mlir::WalkOrder::PreOrder>([](mlir::Operation* op) {
      if (llvm::isa<mlir::FunctionOpInterface>(op))
        mlir::emitRemark(op->getLoc(), "inspecting");
      if (op->getName().getStringRef() == "faulty.count") raise(SIGSEGV);
    });
  }
};

// Replaces an op with one of another name, if it has the attribute `needed`.
class Rename final : public mlir::ConversionPattern {
 public:
  Rename(mlir::MLIRContext* context, const char* name, int benefit,
         const char* from, const char* to, llvm::StringRef needed = "")
      : ConversionPattern(from, benefit, context), to_(to), needed_(needed) {
    setDebugName(name);
  }

  using ConversionPattern::matchAndRewrite;
  mlir::LogicalResult matchAndRewrite(
      mlir::Operation* op, llvm::ArrayRef<mlir::Value> operands,
      mlir::ConversionPatternRewriter& rewriter) const override {
    if (!needed_.empty() && !op->hasAttr(needed_))
      return rewriter.notifyMatchFailure(op, "it has no " + needed_);
    rewriter.replaceOp(
        op, rewriter.create(op->getLoc(), rewriter.getStringAttr(to_), operands,
                            op->getResultTypes(), op->getAttrs()));
    return mlir::success();
  }

 private:
  const char* const to_;
  const llvm::StringRef needed_;
};

struct ConvertPass : mlir::PassWrapper<ConvertPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ConvertPass)

  llvm::StringRef getArgument() const override { return "faulty-convert"; }
  void runOnOperation() override {
    mlir::MLIRContext* context = &getContext();
    mlir::ConversionTarget target(*context);
    target.addIllegalOp(mlir::OperationName("faulty.ping", context));
    target.addIllegalOp(mlir::OperationName("faulty.pong", context));
    target.addLegalOp(mlir::OperationName("faulty.count", context));
    mlir::RewritePatternSet patterns(context);
    patterns.add<Rename>(context, "PingToPong", 2, "faulty.ping",
                         "faulty.pong");
    patterns.add<Rename>(context, "PingToCount", 1, "faulty.ping",
                         "faulty.count", "n");
    patterns.add<Rename>(context, "PongToCount", 1, "faulty.pong",
                         "faulty.count", "ticket");
    if (mlir::failed(mlir::applyPartialConversion(getOperation(), target,
                                                  std::move(patterns))))
      signalPassFailure();
  }
};

}  // namespace

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "faulty", "1",
          [](mlir::DialectRegistry* registry) {
            canon::RegisterFaultyDialect(*registry);
            mlir::PassRegistration<CrashPass>();
            mlir::PassRegistration<InspectPass>();
            mlir::PassRegistration<ConvertPass>();
          }};
}
