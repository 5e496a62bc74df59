// Checks one pattern of a dialect conversion.
//
// Until a conversion commits, the IR holds its old and its new ops side by
// side, and no copy of it makes sense. So this compares the op that a pattern
// replaces with the ops that compute its replacement. It is not thread-safe.

#ifndef CANON_CORE_CHECK_CONVERSION_STEP_H_
#define CANON_CORE_CHECK_CONVERSION_STEP_H_

#include <optional>
#include <vector>

#include "core/check/copier.h"
#include "core/check/examiner.h"

namespace canon::check {

class ConversionStep {
 public:
  // A pattern is about to be tried on `op`.
  void Begin(mlir::Operation* op);
  void NoteCreated(mlir::Operation* op) { created_.insert(op); }
  void NoteReplaced(mlir::Operation* op, mlir::ValueRange values);
  void NoteErased(mlir::Operation* op) { created_.erase(op); }

  // Returns nullopt unless the pattern has replaced just its op, with ops that
  // have no effects and take only that op's operands.
  std::optional<Finding> Examine(Examiner& examiner);

  // The conversion is over, or has undone some steps.
  void ForgetReplacements() { replacements_.clear(); }

 private:
  std::optional<size_t> OperandFor(mlir::Value value) const;
  bool AddProducers(mlir::Value value, Slice& slice);

  Copier copier_;
  mlir::Operation* root_ = nullptr;
  NodePtr source_;
  llvm::SmallVector<mlir::Value> operands_;
  std::optional<llvm::SmallVector<mlir::Value>> results_;
  bool has_replaced_others_ = false;
  llvm::DenseSet<mlir::Operation*> created_;
  llvm::DenseSet<mlir::Value> defined_;
  std::vector<NodePtr> targets_;
  llvm::DenseMap<mlir::Value, mlir::Value> replacements_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_CONVERSION_STEP_H_
