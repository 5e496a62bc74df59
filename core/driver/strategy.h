// How the phases of a module are carried out.
//
// This class is the serial path, which is the reference. The parallel path, the
// work on a group and the work with stand-ins override it, and must give the
// same output and the same trace. Where they cannot be sure of that, they say
// so.

#ifndef CANON_CORE_DRIVER_STRATEGY_H_
#define CANON_CORE_DRIVER_STRATEGY_H_

#include <memory>
#include <optional>

#include "core/driver/module_result.h"
#include "core/ir/load_order.h"
#include "core/ir/module.h"
#include "core/rewrite/rewrite.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/BuiltinOps.h"

namespace canon {

class Strategy {
 public:
  using Phase = llvm::function_ref<ModuleResult()>;

  virtual ~Strategy() = default;

  // `parse` returns null if it fails.
  virtual std::unique_ptr<Module> Parse(
      llvm::function_ref<std::unique_ptr<Module>()> parse) {
    return parse();
  }

  virtual ModuleResult VerifyInput(mlir::ModuleOp module, Phase verify) {
    return verify();
  }

  // Returns whether the context that was picked for `load_order` was right.
  virtual bool Confirms(const DialectLoadOrder& load_order,
                        mlir::ModuleOp module) {
    return ConfirmLoadOrder(module, load_order);
  }

  // Returns an observer for the transformation, or null.
  virtual Observer* observer() { return nullptr; }

  // Returns whether a pass of the pipeline is to run on its op.
  virtual bool Admits(const PassRun& pass) { return true; }

  // `serially` canonicalizes `module` on this thread, under every safeguard. No
  // result means RetrySerially.
  virtual std::optional<RewriteResult> Canonicalize(
      mlir::ModuleOp module, PatternSet& patterns, Numbering& numbering,
      llvm::function_ref<RewriteResult()> serially) {
    return serially();
  }

  virtual ModuleResult VerifyAndPrint(mlir::ModuleOp module, Phase verify,
                                      Phase print) {
    const ModuleResult verified = verify();
    return IsOk(verified) ? print() : verified;
  }

  // It may change the response, once that is complete.
  virtual void Finish(v1::CanonicalizeResponse& response) {}
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_STRATEGY_H_
