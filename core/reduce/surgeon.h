// Takes ops out of a module, and closes the gaps.
//
// A value that is still needed becomes an argument of its function. One that
// has lost its users becomes a result, or the rewrite in question would never
// see it. Ops are destroyed only at the end, so pointers to them stay valid
// until then.

#ifndef CANON_CORE_REDUCE_SURGEON_H_
#define CANON_CORE_REDUCE_SURGEON_H_

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace canon {

class Surgeon {
 public:
  explicit Surgeon(mlir::Operation* root);

  // Returns whether `op` is a function with a body, whose signature is free to
  // change since nothing refers to it.
  bool HasFreeSignature(mlir::Operation* op) const;

  // Returns a value that stands for any, at the place of `op`.
  mlir::Value Placeholder(mlir::Type type, mlir::Operation* op);

  void Erase(mlir::Operation* op) { erased_.insert(op); }
  bool IsErased(mlir::Operation* op) const;

  void NoteNewSignature(mlir::Operation* function) {
    changed_.insert(function);
  }

  void Finish();

 private:
  mlir::FunctionOpInterface FreeFunctionAround(mlir::Operation* op) const;
  void Return(mlir::Value value);

  llvm::DenseSet<mlir::Attribute> used_symbols_;
  llvm::SetVector<mlir::Operation*> erased_;
  // These functions have other arguments or results now.
  llvm::SetVector<mlir::Operation*> changed_;
};

// Returns the terminators through which a function returns.
llvm::SmallVector<mlir::Operation*> ReturnsOf(
    mlir::FunctionOpInterface function);

}  // namespace canon

#endif  // CANON_CORE_REDUCE_SURGEON_H_
