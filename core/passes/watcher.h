// Watches one run of a pass that is not ours, through the hooks.
//
// MLIR's drivers do the work, so the result is mlir-opt's. The watcher turns
// each pattern and fold that they try into an attempt of the stepper, whose
// observers then trace it, time it and may veto it.
//
// Whatever runs inside an attempt is part of that attempt, even another driver.
//
// It borrows its arguments, and is not thread-safe.

#ifndef CANON_CORE_PASSES_WATCHER_H_
#define CANON_CORE_PASSES_WATCHER_H_

#include <optional>
#include <string>

#include "core/hooks/hooks.h"
#include "core/passes/edit_tracker.h"
#include "core/passes/legalization_log.h"
#include "core/passes/pattern_names.h"
#include "core/rewrite/stepper.h"

namespace canon {

class Watcher final : private Hooks {
 public:
  // The stepper must have begun `pass`.
  Watcher(Stepper& stepper, PatternNames& names, const PassRun& pass);

  // Runs the pass, and takes its last step.
  void Watch(llvm::function_ref<void()> run);

  // Runs a pass that the watched one has started.
  void WatchNested(llvm::StringRef name, llvm::function_ref<void()> run);

  // If this is true the run has stopped, and the pass's result is dropped.
  bool stopped() const { return edits_.stopped(); }

  bool is_between_attempts() const {
    return !edits_.in_attempt() && !edits_.stopped();
  }

  // This explains the pass's last conversion, if that failed on an op.
  std::optional<ConversionFailure>& conversion_failure() {
    return conversion_failure_;
  }

 private:
  class Relay;

  // This describes the innermost driver that is running.
  struct Frame {
    std::optional<Driver> driver;
    const mlir::FrozenRewritePatternSet* patterns = nullptr;
    LegalizationLog* log = nullptr;  // It is set for a conversion.
    bool is_opaque = false;          // Its attempts are no steps of their own.
  };

  void OnCreate(mlir::Operation* op) override { edits_.OnCreate(op); }
  void Destroy(mlir::Operation* op, llvm::function_ref<void()> run) override {
    edits_.Destroy(op, run);
  }
  void OnClone(mlir::Operation* original, mlir::Operation* copy) override {
    edits_.OnClone(original, copy);
  }
  void OnDestroy(mlir::Block* block) override {
    stepper_.notifyBlockErased(block);
  }

  mlir::LogicalResult RunDriver(Driver driver,
                                const mlir::FrozenRewritePatternSet& patterns,
                                Run run) override;
  mlir::LogicalResult MatchAndRewrite(mlir::Operation* op,
                                      mlir::PatternRewriter& rewriter,
                                      const MatchCallbacks& callbacks,
                                      Match run) override;
  mlir::LogicalResult Fold(
      mlir::Operation* op,
      const llvm::SmallVectorImpl<mlir::OpFoldResult>& results,
      Run run) override;
  mlir::LogicalResult FoldToValues(
      mlir::Operation* op, const llvm::SmallVectorImpl<mlir::Value>& results,
      Run run) override;
  bool ConfirmDead(mlir::Operation* op) override;
  bool UnifyConstant(mlir::Operation* op,
                     llvm::function_ref<bool()> run) override;
  mlir::LogicalResult SimplifyRegions(mlir::Operation* owner,
                                      bool only_unreachable_blocks,
                                      mlir::RewriterBase& rewriter,
                                      Run run) override;
  void OnConversionReplace(mlir::Operation* op,
                           mlir::ValueRange values) override;
  void OnConversionErase(mlir::Operation* op) override;
  void OnConversionModify(mlir::Operation* op) override;
  void OnTypeConverter(const mlir::TypeConverter* converter) override {
    converter_ = converter;
  }

  // Returns whether the hook on `op` is to make an attempt of its own.
  bool IsOwnAttempt(mlir::Operation* op);
  bool IsConverting() const {
    return frame_.log != nullptr && edits_.in_attempt();
  }
  bool BeginFold(mlir::Operation* op);

  Stepper& stepper_;
  PatternNames& names_;
  EditTracker edits_;
  Frame frame_;
  const mlir::TypeConverter* converter_ = nullptr;
  std::optional<ConversionFailure> conversion_failure_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_WATCHER_H_
