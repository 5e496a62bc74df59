// Proves a change right without running it.

#ifndef CANON_CORE_CHECK_STRUCTURE_H_
#define CANON_CORE_CHECK_STRUCTURE_H_

#include "core/check/change.h"
#include "core/check/slice.h"

namespace canon::check {

// Returns whether the change only removes ops that write nothing, and replaces
// values with others that are computed in the same way. That covers the removal
// of dead code, and CSE, for ops with or without semantics.
bool OnlyRemovesRedundancy(const Change& change, const Slicer& slicer);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_STRUCTURE_H_
