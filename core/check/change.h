// How two copies of a function differ. It points into both.

#ifndef CANON_CORE_CHECK_CHANGE_H_
#define CANON_CORE_CHECK_CHANGE_H_

#include <vector>

#include "core/check/node.h"
#include "llvm/ADT/DenseSet.h"

namespace canon::check {

// This is a block, and the op that it lies in before and after.
struct Scope {
  const Node* before;
  const Node* after;
  size_t region;
  const Block* block;
};

// These are ordered from the function inward.
using Scopes = llvm::SmallVector<Scope, 4>;

// This is a block that has lost or gained ops. An op that was changed in more
// than its operands, or moved, is among both.
struct Site {
  Scopes scopes;
  std::vector<const Node*> removed = {};
  std::vector<const Node*> added = {};
  // These reach from the first of those ops to the last.
  llvm::ArrayRef<NodePtr> span_before = {};
  llvm::ArrayRef<NodePtr> span_after = {};
};

// This is an operand that has become another value, of an op that stays.
struct Use {
  Scopes scopes;
  const Node* before;
  const Node* after;
  unsigned operand;
};

struct Change {
  // The ops with a serial in `replaced` count as removed and added.
  static Change Between(const Node& before, const Node& after,
                        const llvm::DenseSet<uint64_t>& replaced = {});

  bool empty() const { return !is_whole && sites.empty() && uses.empty(); }

  // Returns the scopes that hold all sites, and all uses too if so asked. Only
  // the last of them may hold them in several blocks.
  Scopes CommonScopes(bool with_uses) const;

  // This says that the function's blocks or terminators differ.
  bool is_whole = false;
  std::vector<Site> sites = {};
  std::vector<Use> uses = {};
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_CHANGE_H_
