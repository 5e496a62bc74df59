// Runs attempts: asks the observers first, numbers the steps, and passes each
// change on to the worklist and the observers.
//
// Everything that changes the IR does so inside an attempt and through
// `rewriter()`. It borrows all its arguments. It is not thread-safe.

#ifndef CANON_CORE_REWRITE_STEPPER_H_
#define CANON_CORE_REWRITE_STEPPER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/rewrite/observer.h"
#include "core/rewrite/op_ids.h"
#include "core/rewrite/options.h"
#include "core/rewrite/progress.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

class Stepper final : private mlir::RewriterBase::Listener {
 public:
  Stepper(mlir::Operation* root, const RewriteOptions& options,
          Numbering& numbering, llvm::ArrayRef<Observer*> observers);
  ~Stepper() override;

  mlir::PatternRewriter& rewriter() { return rewriter_; }

  mlir::Operation* root() const { return root_; }
  OpIds& ids() { return ids_; }

  // The worklist hears of the changes too, during one canonicalization.
  void set_worklist(Listener* worklist) { worklist_ = worklist; }

  void set_iteration(int64_t iteration) { attempt_.iteration = iteration; }

  // Returns the reason why no more attempts will run, once there is one.
  std::optional<Ending> stopped() const { return stopped_; }

  // Returns whether a step has changed the root itself, or an op beside it.
  bool reached_outside() const { return reached_outside_; }

  // Runs `change` unless it is vetoed. It returns whether it applied, and so
  // does this.
  bool MakeAttempt(StepKind kind, mlir::Operation* op,
                   llvm::function_ref<bool()> change);

  // These are the two halves of MakeAttempt, for PatternApplicator's callbacks.
  // Call End if and only if Begin returned true.
  bool Begin(StepKind kind, mlir::Operation* op,
             const PatternInfo* pattern = nullptr);
  void End(bool applied);

  // This takes the place of End for a kPass.
  void EndPass(const PassEffects& effects);

  // Makes the attempt a step, for a change that the rewriter did not report.
  void NoteSilentChange() { touched_older_op_ = true; }

  void NoteRefusedFold(const std::string& why) {
    for (Observer* observer : observers_)
      observer->OnRefusedFold(attempt_, why);
  }

 private:
  // Numbers a new op and announces it to the observers.
  void Adopt(mlir::Operation* op);
  void AdoptProducersOf(mlir::ValueRange values);
  void AdoptOpsBuiltBesideRoot();
  void AdoptOpsBuiltInside(mlir::Operation* op);

  // Returns whether the observers know `op`.
  bool NoteTouched(mlir::Operation* op);

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationReplaced(mlir::Operation* op,
                               mlir::ValueRange replacement) override;
  using Listener::notifyOperationReplaced;
  void notifyOperationErased(mlir::Operation* op) override;
  void notifyBlockInserted(mlir::Block* block, mlir::Region* previous,
                           mlir::Region::iterator previous_place) override;
  void notifyBlockErased(mlir::Block* block) override;

  mlir::Operation* const root_;
  const RewriteOptions& options_;
  Numbering& numbering_;
  Listener* worklist_ = nullptr;
  const llvm::ArrayRef<Observer*> observers_;
  mlir::PatternRewriter rewriter_;
  OpIds ids_;
  std::optional<Ending> stopped_;
  bool reached_outside_ = false;

  // These describe the attempt under way.
  Attempt attempt_;
  mlir::LocationAttr attempt_location_;
  OpId first_new_id_ = 0;
  // An entry dangles once its op has another id, or none.
  llvm::SmallVector<std::pair<mlir::Operation*, OpId>> created_;
  bool touched_older_op_ = false;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_STEPPER_H_
