// What one of MLIR's passes did, as far as can be told afterwards. It is a
// plain value.

#ifndef CANON_CORE_REWRITE_PASS_EFFECTS_H_
#define CANON_CORE_REWRITE_PASS_EFFECTS_H_

#include <utility>
#include <vector>

#include "core/rewrite/op_ids.h"

namespace canon {

struct PassEffects {
  struct Created {
    mlir::Operation* op = nullptr;
    OpId id = 0;
    // This is an index into PassEffects::parents.
    size_t parents = 0;
  };

  // These are older ops that new ones come from.
  struct Parents {
    std::vector<OpId> ops;
    // If nothing led to an older op, `ops` is merely the op around the new one.
    bool is_guess = false;
  };

  std::vector<Created> created;
  std::vector<Parents> parents;
  std::vector<OpId> erased;
  std::vector<OpId> modified;
  // Each pair is an erased op, and the op that now gives its users their value.
  std::vector<std::pair<OpId, OpId>> replaced;
  bool changed = false;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_PASS_EFFECTS_H_
