// Divides all that happens in one run of a pass into steps.
//
// The hooks report each op that is created or destroyed. While an attempt is
// open, those changes are its own. Any other change opens an edit of the pass
// itself, which lasts until the next attempt begins.
//
// A conversion only pretends to erase ops until it commits. They count as
// erased from the step that asked for it, and come back if that step is rolled
// back.
//
// It borrows its arguments, and is not thread-safe.

#ifndef CANON_CORE_PASSES_EDIT_TRACKER_H_
#define CANON_CORE_PASSES_EDIT_TRACKER_H_

#include <optional>
#include <utility>
#include <vector>

#include "core/passes/ir_snapshot.h"
#include "core/passes/new_ops.h"
#include "core/passes/pass_ir_diff.h"
#include "core/rewrite/stepper.h"
#include "llvm/ADT/DenseSet.h"

namespace canon {

class EditTracker {
 public:
  EditTracker(Stepper& stepper, const PassRun& pass);

  // Once this is true, nothing more is recorded.
  bool stopped() const { return stopped_; }

  bool in_attempt() const { return open_ == Open::kAttempt; }

  // Ends the edit that is open, if any.
  void Flush();

  // Does the same, and returns whether `op` is in the module and so has an id.
  bool Prepare(mlir::Operation* op);

  // Begin follows Prepare. If it returns true, call End or Cancel.
  bool Begin(StepKind kind, mlir::Operation* op,
             const PatternInfo* pattern = nullptr);
  void End(bool applied);
  void Cancel();

  // Leaves the attempt open until its driver has replaced and erased its op. If
  // the driver does not, the attempt ends with the next Flush.
  void AwaitErasure(mlir::Operation* op);

  void OnCreate(mlir::Operation* op);
  void OnClone(mlir::Operation* original, mlir::Operation* copy);
  void OnModify(mlir::Operation* op);
  void OnReplace(mlir::Operation* op, mlir::ValueRange values);
  void Destroy(mlir::Operation* op, llvm::function_ref<void()> run);

  // These surround a conversion. EndConversion says whether it has committed.
  void BeginConversion();
  void EndConversion(bool has_committed);
  // The conversion will erase `op`, unless the open attempt fails.
  void EraseLater(mlir::Operation* op) { doomed_.push_back(op); }
  // The conversion has undone the steps from `first_step` on.
  void RollBack(int64_t first_step);

  // Takes the pass's last step.
  void Finish();

 private:
  enum class Open : uint8_t { kNothing, kEdit, kAttempt, kUntilErasure };

  // A conversion has yet to destroy this op.
  struct Erased {
    OpId id;
    int64_t step;
    bool is_folded;
    OpId first_new_id;  // The ops of that step have this id or a later one.
  };

  bool OpenEdit();
  void AdoptNewOps();
  void ForgetOpsBefore(mlir::Operation* op, OpId first_new_id);
  void RecordErasure(mlir::Operation* op);
  void RecordReplacementByUses(mlir::Operation* op);
  void Close(llvm::function_ref<void()> end);
  void CheckForStop();
  void TakeSnapshot();

  Stepper& stepper_;
  OpIds& ids_;
  const PassRun& pass_;
  const PatternInfo pass_info_;
  const PassIrDiff diff_;

  Open open_ = Open::kNothing;
  StepKind kind_ = StepKind::kPass;
  OpId first_new_id_ = 0;
  bool stopped_ = false;
  NewOps new_ops_;
  NewOps detached_;  // These were not in the module when their step ended.
  llvm::DenseSet<OpId> modified_;
  llvm::DenseSet<OpId> erased_by_hand_;
  bool has_edits_ = false;

  mlir::Operation* awaited_ = nullptr;
  // These are the users of `awaited_`, and an operand for each of its results.
  llvm::SmallVector<mlir::Operation*> awaited_users_;
  llvm::SmallVector<std::pair<mlir::Operation*, unsigned>> awaited_uses_;

  std::optional<int64_t> conversion_start_;
  llvm::SmallVector<mlir::Operation*> doomed_;
  OpMap<Erased> erased_;
  std::vector<mlir::Operation*> erasure_order_;

  // If the run may stop, this is the last IR that was known to be valid.
  std::optional<IrSnapshot> snapshot_;
  int64_t snapshot_step_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_EDIT_TRACKER_H_
