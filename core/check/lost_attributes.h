// Finds the discardable attributes that a rewrite has dropped.

#ifndef CANON_CORE_CHECK_LOST_ATTRIBUTES_H_
#define CANON_CORE_CHECK_LOST_ATTRIBUTES_H_

#include <utility>
#include <vector>

#include "core/check/change.h"

namespace canon::check {

// Returns each with the op that had it. An op that has simply gone, with
// nothing built in its place, has lost nothing.
std::vector<std::pair<const Node*, llvm::StringRef>> FindLostAttributes(
    const Change& change, const Node* root);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_LOST_ATTRIBUTES_H_
