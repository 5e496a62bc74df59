// Finds out whether MLIR calls the hooks. A call from our own code reaches its
// hook however the program was linked, so each check leaves the call to MLIR.

#include <dlfcn.h>

#include <bitset>
#include <cstdint>
#include <utility>

#include "core/hooks/hooks.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"

namespace canon {
namespace {

using ::mlir::LogicalResult;
using ::mlir::Operation;

constexpr llvm::StringLiteral kSource = "check.source";
constexpr llvm::StringLiteral kSink = "check.sink";

class Probe final : public Hooks {
 public:
  bool HasSeenAll() const { return seen_.all(); }

 private:
  enum Event : uint8_t {
    kCreate,
    kClone,
    kDestroyOp,
    kDestroyBlock,
    kDriver,
    kMatch,
    kFold,
    kDead,
    kSimplify,
    kConversionErase,
    kEvents,
  };

  void OnCreate(Operation* op) override {
    if (op->getName().getStringRef() == kSource) seen_.set(kCreate);
  }
  void OnClone(Operation*, Operation*) override { seen_.set(kClone); }
  void Destroy(Operation* op, llvm::function_ref<void()> run) override {
    if (op->getName().getStringRef() == kSink) seen_.set(kDestroyOp);
    run();
  }
  void OnDestroy(mlir::Block*) override { seen_.set(kDestroyBlock); }
  LogicalResult RunDriver(Driver driver, const mlir::FrozenRewritePatternSet&,
                          Run run) override {
    if (driver == Driver::kGreedy) seen_.set(kDriver);
    return run();
  }
  LogicalResult MatchAndRewrite(Operation*, mlir::PatternRewriter&,
                                const MatchCallbacks& callbacks,
                                Match run) override {
    seen_.set(kMatch);
    return run(callbacks);
  }
  LogicalResult Fold(Operation*,
                     const llvm::SmallVectorImpl<mlir::OpFoldResult>&,
                     Run run) override {
    seen_.set(kFold);
    return run();
  }
  bool ConfirmDead(Operation*) override {
    seen_.set(kDead);
    return true;
  }
  LogicalResult SimplifyRegions(Operation*, bool, mlir::RewriterBase&,
                                Run run) override {
    seen_.set(kSimplify);
    return run();
  }
  void OnConversionErase(Operation*) override { seen_.set(kConversionErase); }

  std::bitset<kEvents> seen_;
};

// It reaches the conversion's rewriter through MLIR's virtual table.
class EraseSink final : public mlir::RewritePattern {
 public:
  explicit EraseSink(mlir::MLIRContext* context)
      : RewritePattern(kSink, /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(
      Operation* op, mlir::PatternRewriter& rewriter) const override {
    rewriter.eraseOp(op);
    return mlir::success();
  }
};

// The module holds a cast that folds, and a dead clone of it.
mlir::OwningOpRef<mlir::ModuleOp> Build(mlir::MLIRContext& context) {
  const mlir::Location location = mlir::UnknownLoc::get(&context);
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(location);
  auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  const mlir::Type type = builder.getIndexType();
  const auto add = [&](llvm::StringRef name, mlir::ValueRange operands) {
    return builder.create(location, builder.getStringAttr(name), operands,
                          type);
  };
  Operation* const cast =
      add(mlir::UnrealizedConversionCastOp::getOperationName(),
          add(kSource, {})->getResults());
  builder.clone(*cast);
  add(kSink, cast->getResults());
  return module;
}

bool Rewrite(mlir::ModuleOp module) {
  mlir::MLIRContext* const context = module.getContext();
  mlir::PassManager manager(context);
  manager.addPass(mlir::createCanonicalizerPass());
  mlir::ConversionTarget target(*context);
  target.addIllegalOp(mlir::OperationName(kSink, context));
  mlir::RewritePatternSet patterns(context);
  patterns.add<EraseSink>(context);
  return mlir::succeeded(manager.run(module)) &&
         mlir::succeeded(
             mlir::applyPartialConversion(module, target, std::move(patterns)));
}

// --wrap has no hold on the calls of a library that is loaded later.
bool HasUnhookedPlugin() {
#ifdef CANON_WRAP_HOOKS
  return dlsym(RTLD_DEFAULT, "mlirGetDialectPluginInfo") != nullptr ||
         dlsym(RTLD_DEFAULT, "mlirGetPassPluginInfo") != nullptr;
#else
  return false;
#endif
}

}  // namespace

bool HooksAreInstalled() {
  static const bool are_installed = [] {
    Probe probe;
    const ScopedHooks hooks(&probe);
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    // The module's block must be destroyed before the probe is asked.
    const bool succeeded = Rewrite(*Build(context));
    return succeeded && probe.HasSeenAll() && !HasUnhookedPlugin();
  }();
  return are_installed;
}

}  // namespace canon
