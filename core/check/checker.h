// The observer that checks each step for a miscompile.
//
// A pattern, a fold or a step of a driver is judged as it ends. What a pass
// does with code of its own need not make sense halfway, so those steps are
// judged together when the pass ends, as are the steps of a conversion that
// cannot be judged alone.
//
// It serves one module, and borrows its arguments. It is not thread-safe.

#ifndef CANON_CORE_CHECK_CHECKER_H_
#define CANON_CORE_CHECK_CHECKER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/check/check_log.h"
#include "core/recovery/plan.pb.h"
#include "core/recovery/progress_marker.h"
#include "core/rewrite/observer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace canon::check {

class ConversionStep;
class Functions;
struct Node;

class Checker final : public Observer {
 public:
  Checker(const record::Plan& plan, ProgressMarker& progress, CheckLog& log);
  ~Checker() override;

  // This is a miscompile that another execution is to leave out.
  const std::optional<record::Fault>& fault() const { return fault_; }

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforePass(const PassRun& pass) override;
  void AfterPass(const PassRun& pass) override;
  void OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                  DescribePattern describe, llvm::StringRef pass) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void OnRollback(int64_t first_step,
                  llvm::ArrayRef<mlir::Operation*> restored) override;

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationReplaced(mlir::Operation* op,
                               mlir::ValueRange replacement) override;
  using Observer::notifyOperationReplaced;
  void notifyOperationErased(mlir::Operation* op) override;

 private:
  struct Pass;

  // Runs `work` so that a crash in it is the checker's, and not the rewrite's.
  // Returns false if an earlier execution did crash there.
  bool Guarded(int64_t step, llvm::function_ref<void()> work);
  void Touch(mlir::Operation* op);
  v1::Check JudgeAttempt(const Attempt& attempt);
  void JudgeConversionStep(const Attempt& attempt);
  void Conclude(const Culprit& culprit, v1::Check check);
  Culprit CulpritOf(const Attempt& attempt) const;

  const record::Plan& plan_;
  ProgressMarker& progress_;
  CheckLog& log_;
  const std::unique_ptr<Functions> functions_;
  const std::unique_ptr<ConversionStep> conversion_;
  std::unique_ptr<Pass> pass_;  // It is set in a pass that is not ours.
  std::optional<record::Fault> fault_;
  // These are the steps that have last made each function invalid.
  llvm::DenseMap<mlir::Operation*, Culprit> invalidators_;

  // These describe the attempt under way.
  std::optional<mlir::OperationName> op_name_;
  mlir::LocationAttr location_;
  std::shared_ptr<const Node> root_;
  bool is_on_function_ = false;
  bool is_converting_ = false;
  llvm::SetVector<mlir::Operation*> touched_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_CHECKER_H_
