// Keeps a copy of each function of a module, and judges how one has changed
// since.
//
// It serves one module, and is not thread-safe.

#ifndef CANON_CORE_CHECK_FUNCTIONS_H_
#define CANON_CORE_CHECK_FUNCTIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/check/judge.h"
#include "llvm/ADT/MapVector.h"

namespace canon::check {

// Returns the function that `op` lies in, or null.
mlir::Operation* FunctionAround(mlir::Operation* op);

// Joins the checks of the parts of one step. The worst counts.
void Join(v1::Check part, v1::Check& whole);

class Functions {
 public:
  // The keys are the functions' names, with those of the modules around them.
  using Copies =
      llvm::MapVector<std::string, NodePtr, std::map<std::string, unsigned>>;

  Functions() : judge_(copier_) {}

  Copier& copier() { return copier_; }
  Examiner& examiner() { return judge_.examiner(); }

  // Returns whether the last step on `function` has left it invalid.
  bool IsInvalid(mlir::Operation* function) const {
    return entries_.lookup(function).last_valid != nullptr;
  }

  // From now on the IR may have changed unseen.
  void Invalidate() { ++epoch_; }
  void Forget(mlir::Operation* op);

  // Brings the copy up to date if the IR may have changed unseen. Returns
  // whether it had.
  bool Update(mlir::Operation* function);
  // Does the same for all functions under `op`, and for `op`.
  bool UpdateAll(mlir::Operation* op);
  Copies CopiesUnder(mlir::Operation* op);

  struct Step {
    const Node* root = nullptr;
    bool is_fold = false;
    // This is the op of a pass whose analyses the step may rest on, or null.
    mlir::Operation* analyzed = nullptr;
  };

  // Judges the step that has changed `function` since its last update, along
  // with those before it that left it invalid. `inspect` sees the change of a
  // step by itself, if there is one.
  v1::Check JudgeStep(mlir::Operation* function, const Step& step,
                      llvm::function_ref<void(const Change&)> inspect);
  // Judges all that a pass on `op` did. The copies must be up to date. If it
  // refutes, it sets `location` to that of the function.
  v1::Check JudgePass(mlir::Operation* op, const Copies& before,
                      mlir::LocationAttr& location);

 private:
  struct Entry {
    NodePtr copy;  // It is null for a function that is too large.
    uint64_t epoch = 0;
    // While steps leave the function invalid, this is its last valid copy.
    NodePtr last_valid = nullptr;
  };

  void Copy(mlir::Operation* function, Entry& entry);
  v1::Check Decide(mlir::Operation* function, const Rewrite& rewrite);

  Copier copier_;
  Judge judge_;
  llvm::DenseMap<mlir::Operation*, Entry> entries_;
  uint64_t epoch_ = 1;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_FUNCTIONS_H_
