// What each op means, by its name.
//
// The meanings follow the dialects' documentation. They call no folder and link
// no dialect, so they share no fault with the rewrites that they judge.

#ifndef CANON_CORE_CHECK_SEMANTICS_H_
#define CANON_CORE_CHECK_SEMANTICS_H_

#include <functional>

#include "core/check/node.h"
#include "llvm/ADT/StringMap.h"

namespace canon::check {

class Instruction;

struct Semantics {
  std::function<void(Instruction&)> execute =
      nullptr;  // It is null for a yield.
  Effect effect = Effect::kNone;
  // This says that there is no effect unless an operand is a memref.
  bool needs_memref = false;
  // This says that no operand's element makes the op undefined.
  bool is_total = false;
  // This says that float results may be rounded in more than one way.
  bool is_inexact = false;
  // This says that a rewrite may know more about the op than we do.
  bool is_partial = false;
  // These say that the op cannot run without its parent, and that the ops
  // inside it cannot run without it.
  bool needs_parent = false;
  bool is_indivisible = false;
};

using SemanticsTable = llvm::StringMap<Semantics>;

// Returns null for an op that has none. It is thread-safe.
const Semantics* FindSemantics(llvm::StringRef op);

// These are the semantics of any op that has an Expansion.
const Semantics& SemanticsOfExpansions();

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SEMANTICS_H_
