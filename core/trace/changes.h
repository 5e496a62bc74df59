// What one attempt did to the IR, as the rewriter reported it. A plain value.

#ifndef CANON_CORE_TRACE_CHANGES_H_
#define CANON_CORE_TRACE_CHANGES_H_

#include <optional>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/OperationSupport.h"

namespace canon {

struct Changes {
  // Enough of an op to recognize a copy of it once it is gone.
  struct Op {
    OpId id;
    mlir::OperationName name;
    mlir::Location location;
    std::optional<OpId> parent;
  };

  struct Replacement {
    OpId replaced;
    // The op that now gives one of its results. None for a block argument.
    std::optional<OpId> replacement;
  };

  void Clear() {
    created.clear();
    erased.clear();
    modified.clear();
    replaced.clear();
    left_dead.clear();
  }

  std::vector<Op> created;
  std::vector<Op> erased;
  std::vector<OpId> modified;
  std::vector<Replacement> replaced;
  // Ops that are still there, but whose last live user the step took away.
  std::vector<OpId> left_dead;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_CHANGES_H_
