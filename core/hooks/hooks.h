// Lets us see and veto what MLIR's own code does to the IR.
//
// hooks.cc defines a few of MLIR's functions anew. They take the place of a
// shared library's because the executable comes first in symbol lookup, and of
// an archive's through the linker's --wrap. Neither is sure to catch a call
// within one object file, so each hook is on a function that is called from
// another. It calls the thread's Hooks if there are any, and otherwise goes
// straight on to MLIR's definition.
//
// A hook that gets a `run` argument calls it to let MLIR do its work. By
// default a hook does no more than that.

#ifndef CANON_CORE_HOOKS_HOOKS_H_
#define CANON_CORE_HOOKS_HOOKS_H_

#include <cstdint>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/PatternMatch.h"

namespace llvm {
class SourceMgr;
}  // namespace llvm

namespace mlir {
class AsmParserState;
class FrozenRewritePatternSet;
class PassManager;
class TypeConverter;
}  // namespace mlir

namespace canon {

class Hooks {
 public:
  using Run = llvm::function_ref<mlir::LogicalResult()>;

  enum class Driver : uint8_t {
    kGreedy,
    kWalk,
    kConversion,
    kConversionWithoutRollback,
    kAnalysisConversion,
  };

  // These are the callbacks of PatternApplicator::matchAndRewrite.
  struct MatchCallbacks {
    llvm::function_ref<bool(const mlir::Pattern&)> can_apply;
    llvm::function_ref<void(const mlir::Pattern&)> on_failure;
    llvm::function_ref<mlir::LogicalResult(const mlir::Pattern&)> on_success;
  };
  using Match = llvm::function_ref<mlir::LogicalResult(const MatchCallbacks&)>;

  virtual ~Hooks() = default;

  // Every op passes through these two, while it is in no block. The exception
  // is an op inside a clone, which is reported once the clone is complete.
  virtual void OnCreate(mlir::Operation* op) {}
  virtual void Destroy(mlir::Operation* op, llvm::function_ref<void()> run) {
    run();
  }

  virtual void OnClone(mlir::Operation* original, mlir::Operation* copy) {}
  virtual void OnDestroy(mlir::Block* block) {}

  virtual mlir::LogicalResult RunDriver(
      Driver driver, const mlir::FrozenRewritePatternSet& patterns, Run run) {
    return run();
  }
  virtual mlir::LogicalResult MatchAndRewrite(mlir::Operation* op,
                                              mlir::PatternRewriter& rewriter,
                                              const MatchCallbacks& callbacks,
                                              Match run) {
    return run(callbacks);
  }

  // The caller may or may not go on to replace `op` with `results`.
  virtual mlir::LogicalResult Fold(
      mlir::Operation* op,
      const llvm::SmallVectorImpl<mlir::OpFoldResult>& results, Run run) {
    return run();
  }
  // This is OpBuilder::tryFold, which also builds the constants.
  virtual mlir::LogicalResult FoldToValues(
      mlir::Operation* op, const llvm::SmallVectorImpl<mlir::Value>& results,
      Run run) {
    return run();
  }

  // The greedy driver does the rest of its work through these. The first is
  // asked about an op that MLIR finds dead. The second returns whether the
  // constant is still there.
  virtual bool ConfirmDead(mlir::Operation* op) { return true; }
  virtual bool UnifyConstant(mlir::Operation* op,
                             llvm::function_ref<bool()> run) {
    return run();
  }
  virtual mlir::LogicalResult SimplifyRegions(mlir::Operation* owner,
                                              bool only_unreachable_blocks,
                                              mlir::RewriterBase& rewriter,
                                              Run run) {
    return run();
  }

  // A conversion's rewriter tells no listener of these until it commits.
  virtual void OnConversionReplace(mlir::Operation* op,
                                   mlir::ValueRange values) {}
  virtual void OnConversionErase(mlir::Operation* op) {}
  virtual void OnConversionModify(mlir::Operation* op) {}
  // A conversion pattern with this type converter is about to run.
  virtual void OnTypeConverter(const mlir::TypeConverter* converter) {}

  // MlirOptMain does its work through these two. The parser fills in the state
  // that it is given, which may be null.
  virtual mlir::LogicalResult Parse(
      const llvm::SourceMgr& buffers,
      llvm::function_ref<mlir::LogicalResult(mlir::AsmParserState*)> run) {
    return run(nullptr);
  }
  virtual mlir::LogicalResult RunPassManager(mlir::PassManager& manager,
                                             mlir::Operation* op, Run run) {
    return run();
  }
  // A context has one handler for its actions, and does not say which.
  virtual void OnActionHandler(mlir::MLIRContext::HandlerTy& handler) {}
};

// Sets the calling thread's hooks for as long as it lives. They may be null.
class ScopedHooks {
 public:
  explicit ScopedHooks(Hooks* own);
  ~ScopedHooks();

  ScopedHooks(const ScopedHooks&) = delete;
  ScopedHooks& operator=(const ScopedHooks&) = delete;

 private:
  Hooks* const previous_;
};

// Returns false if the program was linked so that MLIR bypasses a hook. The
// first call finds out by having MLIR rewrite a tiny module. It is thread-safe.
bool HooksAreInstalled();

}  // namespace canon

#endif  // CANON_CORE_HOOKS_HOOKS_H_
