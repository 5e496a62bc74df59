// Sums up where the origin graph leads from a node. A constant that absorbs
// thousands of others has a node for each, and without this a query would walk
// them all to find the one op at their end.

#ifndef CANON_CORE_INDEX_SHORTCUTS_H_
#define CANON_CORE_INDEX_SHORTCUTS_H_

#include <cstddef>
#include <cstdint>

#include "core/index/index.pb.h"
#include "core/index/page_writer.h"
#include "core/trace/origin_graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

// This leads from a reference to a node that has it as a parent, or to an op
// that has it as its head.
struct Link {
  friend bool operator<(const Link& a, const Link& b) {
    return a.from != b.from ? a.from < b.from : a.to < b.to;
  }

  Ref from;
  uint32_t to : 30;
  bool is_inferred : 1 = false;
  // The step's kind may not be known yet when its nodes come.
  bool is_inferred_if_pass : 1 = false;
};

// Writes index::Root's `shortcuts`. Both lists are sorted, and `survivors` has
// only the ops of the output.
index::Column WriteShortcuts(llvm::ArrayRef<Link> children,
                             llvm::ArrayRef<Link> survivors, size_t nodes,
                             PageWriter& pages);

}  // namespace canon

#endif  // CANON_CORE_INDEX_SHORTCUTS_H_
