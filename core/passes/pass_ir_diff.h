// Finds the changes of a pass that no hook sees, by comparing the IR before and
// after it: ops that were changed in place or moved, and uses that went from an
// erased op to another.
//
// It serves one run of a pass, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_PASSES_PASS_IR_DIFF_H_
#define CANON_CORE_PASSES_PASS_IR_DIFF_H_

#include <utility>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Hashing.h"
#include "mlir/IR/Operation.h"

namespace canon {

class PassIrDiff {
 public:
  struct Result {
    std::vector<mlir::Operation*> modified;
    // Of those, these have other attributes or types, and these another
    // location.
    std::vector<mlir::Operation*> rewritten;
    std::vector<mlir::Operation*> relocated;
    // These were taken out of the root, and yet not destroyed.
    std::vector<mlir::Operation*> removed;
    // Each pair is an erased op, and the op that its users use now.
    std::vector<std::pair<OpId, OpId>> replaced;
    bool is_reordered = false;
  };

  // Call this before the pass runs on `root`.
  PassIrDiff(mlir::Operation* root, OpIds& ids);

  // Call this after the pass. It looks for the replacements of `erased`.
  Result Compare(const llvm::DenseSet<OpId>& erased) const;

 private:
  struct Entry {
    mlir::Operation* op;  // It dangles once the op has another id, or none.
    OpId id;
    // This covers the name, the attributes and the result types.
    llvm::hash_code content;
    mlir::Location location;
    llvm::hash_code form = 0;   // It differs if the op was modified.
    llvm::hash_code block = 0;  // It differs if the op is in another block.
    size_t first_producer = 0;
    size_t operands = 0;
  };

  struct Summary {
    llvm::ArrayRef<std::optional<OpId>> ProducersOf(const Entry& entry) const {
      return llvm::ArrayRef(producers).slice(entry.first_producer,
                                             entry.operands);
    }

    std::vector<Entry> ops;  // They are in pre-order.
    std::vector<std::optional<OpId>> producers;
    llvm::DenseMap<OpId, const Entry*> by_id;
  };

  Summary Summarize() const;
  void FindReplacements(const Summary& after,
                        const llvm::DenseSet<OpId>& erased,
                        Result& result) const;

  mlir::Operation* const root_;
  OpIds& ids_;
  const Summary before_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_PASS_IR_DIFF_H_
