// Prints one op as one line, in its custom syntax and without its regions.
//
// MLIR's printer numbers all the values of a function to print any of them, so
// each op costs the whole function and each step renames what follows it. Here
// an op costs itself, and a value keeps its name for as long as it lives.
//
// It is not thread-safe.

#ifndef CANON_CORE_TRACE_OP_LINES_H_
#define CANON_CORE_TRACE_OP_LINES_H_

#include <string>
#include <utility>

#include "llvm/ADT/DenseMap.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Value.h"

namespace canon {

class OpLines {
 public:
  explicit OpLines(mlir::MLIRContext* context);

  // Values that are given no name are called %new1, %new2 and so on.
  void SetName(mlir::Value value, std::string name) {
    names_[value.getAsOpaquePointer()] = std::move(name);
  }

  // Call these before the op or block is destroyed, as its address may be
  // reused.
  void Forget(mlir::Operation* op);
  void Forget(mlir::Block* block);

  std::string Print(mlir::Operation* op);

 private:
  class Printer;

  const std::string& NameOf(mlir::Value value);

  mlir::AsmState state_;
  // The keys are values and blocks.
  llvm::DenseMap<const void*, std::string> names_;
  int new_values_ = 0;
  int blocks_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_OP_LINES_H_
