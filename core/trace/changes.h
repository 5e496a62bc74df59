// What one attempt did to the IR, as the rewriter reported it. It is a plain
// value.

#ifndef CANON_CORE_TRACE_CHANGES_H_
#define CANON_CORE_TRACE_CHANGES_H_

#include <optional>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/OperationSupport.h"

namespace canon {

struct Changes {
  // This is enough of an op to recognize a copy of it once it is gone.
  struct Op {
    OpId id;
    mlir::OperationName name;
    mlir::Location location;
    std::optional<OpId> parent;
  };

  struct Replacement {
    OpId replaced;
    // This op now gives one of its results. There is none if a block argument
    // does.
    std::optional<OpId> replacement;
  };

  void Clear() {
    created.clear();
    erased.clear();
    modified.clear();
    rewritten.clear();
    relocated.clear();
    replaced.clear();
    left_dead.clear();
    originals.clear();
  }

  std::vector<Op> created;
  std::vector<Op> erased;
  std::vector<OpId> modified;
  // A pass changed the attributes or types of these.
  std::vector<OpId> rewritten;
  // A pass gave these a new location, as the inliner does to an op that it
  // moves.
  std::vector<Op> relocated;
  std::vector<Replacement> replaced;
  // These ops are still there, but the step took away their last live user.
  std::vector<OpId> left_dead;
  // For each new op that is a clone, this has the op that it was cloned from.
  llvm::SmallDenseMap<OpId, OpId> originals;
  // This is the location that the step's own op had before it.
  mlir::LocationAttr root_location;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_CHANGES_H_
