#include "core/passes/conversion_search.h"

#include "core/hooks/hooks.h"
#include "core/passes/passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace canon {
namespace {

// A pass builds its patterns only when it runs, and shows them only to a
// driver.
class PatternProbe final : public Hooks {
 public:
  explicit PatternProbe(mlir::OperationName op) : op_(op) {}

  bool has_found_pattern() const { return has_found_pattern_; }

  mlir::LogicalResult RunDriver(Driver driver,
                                const mlir::FrozenRewritePatternSet& patterns,
                                Run) override {
    has_found_pattern_ |= driver != Driver::kGreedy &&
                          driver != Driver::kWalk &&
                          patterns.getOpSpecificNativePatterns().contains(op_);
    return mlir::success();
  }

 private:
  const mlir::OperationName op_;
  bool has_found_pattern_ = false;
};

bool IsNamedAfter(llvm::StringRef pass, llvm::StringRef dialect) {
  if (pass.consume_front("lower-")) return pass.starts_with(dialect);
  pass.consume_front("convert-");
  return pass.consume_front(dialect) &&
         (pass.starts_with("-to-") || pass == "-expand");
}

bool Converts(const mlir::PassRegistryEntry& pass, mlir::OperationName op) {
  mlir::MLIRContext* const context = op.getContext();
  mlir::PassManager manager(context);
  manager.enableVerifier(false);
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "func.func @empty() { return }", context);
  if (!module ||
      mlir::failed(pass.addToPipeline(
          manager, "", [](const llvm::Twine&) { return mlir::failure(); })) ||
      !llvm::all_of(manager.getPasses(), IsUpstreamPass))
    return false;
  PatternProbe probe(op);
  const ScopedHooks hooks(&probe);
  // A pass fails at once on an op that it is not for.
  if (mlir::failed(manager.run(*module)))
    (void)manager.run(&module.get().getBody()->front());
  return probe.has_found_pattern();
}

}  // namespace

std::vector<std::string> FindPassesThatConvert(mlir::OperationName op) {
  const mlir::ScopedDiagnosticHandler silence(op.getContext(),
                                              [](mlir::Diagnostic&) {});
  std::vector<std::string> found;
  for (const auto& [name, description] : OfferedPasses()) {
    const mlir::PassInfo* const pass = mlir::PassInfo::lookup(name);
    if (pass != nullptr && IsNamedAfter(name, op.getDialectNamespace()) &&
        Converts(*pass, op))
      found.push_back(name);
  }
  return found;
}

}  // namespace canon
