// What one of MLIR's passes did, as far as can be told afterwards. A plain
// value.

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
    // Which of `parents` it comes from.
    size_t parents = 0;
  };

  // Older ops that new ones come from.
  struct Parents {
    std::vector<OpId> ops;
    // Nothing led to them, so this is merely the op around the new one.
    bool is_guess = false;
  };

  std::vector<Created> created;
  std::vector<Parents> parents;
  std::vector<OpId> erased;
  std::vector<OpId> modified;
  // An erased op, and the op that gives its users their value now.
  std::vector<std::pair<OpId, OpId>> replaced;
  bool changed = false;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_PASS_EFFECTS_H_
