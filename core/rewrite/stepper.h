// Runs attempts: asks the observers first, numbers the steps, and passes each
// change on to the worklist and the observers.
//
// Everything that changes the IR does so inside an attempt and through
// `rewriter()`, or else is reported to the stepper as a listener. It borrows
// all its arguments. It is not thread-safe.

#ifndef CANON_CORE_REWRITE_STEPPER_H_
#define CANON_CORE_REWRITE_STEPPER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/rewrite/observer.h"
#include "core/rewrite/op_ids.h"
#include "core/rewrite/options.h"
#include "core/rewrite/progress.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

class Stepper final : public mlir::RewriterBase::Listener {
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

  // See Attempt for these.
  llvm::StringRef pass_name() const { return attempt_.pass; }
  void set_pass_name(llvm::StringRef name) { attempt_.pass = name; }
  void set_uncommitted(bool value) { attempt_.is_uncommitted = value; }

  const RewriteOptions& options() const { return options_; }
  int64_t steps() const { return numbering_.steps; }

  void Stop() { stopped_ = stopped_.value_or(Ending::kStoppedByObserver); }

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

  // Ends an attempt whose changes were all undone, so that it is no step.
  void Cancel();

  // Sets the number and the first step of `pass`, which must live until
  // EndPass. Call that unless the verdict is kStop.
  Verdict BeginPass(PassRun& pass);
  void EndPass();

  // Ends the last attempt of a pass, which is a step even if it changed
  // nothing.
  void EndLastEdit();

  // See Observer::OnRollback.
  void RollBack(int64_t first_step, llvm::ArrayRef<mlir::Operation*> restored);

  // Numbers a new op and announces it to the observers.
  void Adopt(mlir::Operation* op);

  // Calls a method of every observer.
  template <typename... Parameters, typename... Arguments>
  void Notify(void (Observer::*method)(Parameters...),
              const Arguments&... arguments) {
    for (Observer* observer : observers_) (observer->*method)(arguments...);
  }

  // Makes the attempt a step, for a change that the rewriter did not report.
  void NoteSilentChange() { touched_older_op_ = true; }

  void NoteRefusedFold(const std::string& why) {
    Notify(&Observer::OnRefusedFold, attempt_, why);
  }

  void NoteFiltered(mlir::Operation* op, const PatternInfo* pattern) {
    Notify(&Observer::OnFiltered, op, pattern, attempt_.pass);
  }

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
  void notifyMatchFailure(
      mlir::Location location,
      llvm::function_ref<void(mlir::Diagnostic&)> give_reason) override;

 private:
  // In a pass that is not ours, the caller adopts each new op.
  bool IsWatching() const { return pass_ != nullptr && !pass_->is_ours; }
  bool HasStopped();
  void AdoptProducersOf(mlir::ValueRange values);
  void AdoptOpsBuiltBesideRoot();
  void AdoptOpsBuiltInside(mlir::Operation* op);

  // Returns whether the observers know `op`.
  bool NoteTouched(mlir::Operation* op);

  mlir::Operation* const root_;
  const RewriteOptions& options_;
  Numbering& numbering_;
  Listener* worklist_ = nullptr;
  const llvm::ArrayRef<Observer*> observers_;
  mlir::PatternRewriter rewriter_;
  OpIds ids_;
  std::optional<Ending> stopped_;
  bool reached_outside_ = false;

  const PassRun* pass_ = nullptr;
  uint32_t passes_ = 0;
  // These steps of that pass changed the IR, and have not been rolled back.
  std::vector<int64_t> standing_steps_;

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
