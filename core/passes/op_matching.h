// Pairs the ops before a pass with the ops after it.
//
// The pairing goes by names, locations, attributes, operands and order. It
// never goes by address, because a new op gets the address of an erased one by
// chance, and the same request must always give the same trace.

#ifndef CANON_CORE_PASSES_OP_MATCHING_H_
#define CANON_CORE_PASSES_OP_MATCHING_H_

#include <vector>

#include "core/rewrite/op_ids.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Operation.h"

namespace canon {

// This is what is kept of an op, so that it can be compared once it is gone.
struct OpSummary {
  mlir::Operation* op;  // It dangles once the pass has run.
  mlir::OperationName name;
  mlir::Location location;
  bool is_constant;
  bool has_results;
  // This covers the name, the attributes and the result types.
  llvm::hash_code content;
  // This covers the content and location of the op, and of all that feeds it.
  llvm::hash_code expression = 0;
  // There is one for each operand. It is null for a block argument.
  llvm::SmallVector<OpSummary*, 2> producers = {};
  std::vector<OpSummary*> children = {};
  // This is the same op on the other side of the pass, if there is one.
  OpSummary* match = nullptr;

  // PassIrDiff fills in the rest.
  OpId id = 0;
  llvm::hash_code form = 0;   // It differs if the op was modified.
  llvm::hash_code block = 0;  // It differs if the op is in another block.
};

// Lists `root` and the ops in it, in pre-order. The summaries point at one
// another, so the result may be moved but not copied.
std::vector<OpSummary> SummarizeOps(mlir::Operation* root);

// Sets `match` on both sides. The two roots always match.
void MatchOps(std::vector<OpSummary>& before, std::vector<OpSummary>& after);

}  // namespace canon

#endif  // CANON_CORE_PASSES_OP_MATCHING_H_
