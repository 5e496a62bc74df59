#include "core/index/shortcuts.h"

#include <algorithm>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {
namespace {

// A shorter path is walked in no time.
constexpr uint8_t kMinShortcutLength = 64;
constexpr uint8_t kMaxShortcutOps = 16;

// This is what follows from one node.
struct Outlook {
  // Its ops are a stretch of one list, which the nodes of a path share.
  uint32_t first_op = 0;
  uint8_t ops = 0;
  // This is that of the longest path, up to kMinShortcutLength.
  uint8_t length = 0;
  bool is_inferred = false;
  bool has_too_many_ops = false;
};

// Removes the links that start at `from` or after it, and returns the former.
llvm::ArrayRef<Link> TakeLast(llvm::ArrayRef<Link>& links, Ref from) {
  while (!links.empty() && links.back().from > from) links = links.drop_back();
  size_t count = 0;
  while (count < links.size() && links[links.size() - count - 1].from == from)
    ++count;
  return links.take_back(count);
}

}  // namespace

index::Column WriteShortcuts(llvm::ArrayRef<Link> children,
                             llvm::ArrayRef<Link> survivors, size_t nodes,
                             PageWriter& pages) {
  std::vector<Outlook> outlooks(nodes);
  std::vector<uint32_t> all_ops;
  const auto ops_of = [&all_ops](const Outlook& outlook) {
    return llvm::ArrayRef(all_ops).slice(outlook.first_op, outlook.ops);
  };
  // Children come after their parents.
  for (size_t node = nodes; node-- > 0;) {
    Outlook& own = outlooks[node];
    llvm::SmallVector<uint32_t> ops;
    for (const Link& link : TakeLast(survivors, NodeRef(node)))
      ops.push_back(link.to);
    for (const Link& link : TakeLast(children, NodeRef(node))) {
      const Outlook& child = outlooks[link.to];
      llvm::append_range(ops, ops_of(child));
      own.length =
          std::clamp<int>(child.length + 1, own.length, kMinShortcutLength);
      own.is_inferred |= link.is_inferred || child.is_inferred;
      own.has_too_many_ops |= child.has_too_many_ops;
      if (child.ops > own.ops) {
        own.first_op = child.first_op;
        own.ops = child.ops;
      }
    }
    llvm::sort(ops);
    ops.erase(llvm::unique(ops), ops.end());
    own.has_too_many_ops |= ops.size() > kMaxShortcutOps;
    if (own.has_too_many_ops || ops.size() == own.ops) continue;
    own.first_op = all_ops.size();
    own.ops = ops.size();
    llvm::append_range(all_ops, ops);
  }

  TableWriter table(pages);
  for (const auto& [node, outlook] : llvm::enumerate(outlooks)) {
    if (outlook.length < kMinShortcutLength || outlook.has_too_many_ops)
      continue;
    table.Add(node, outlook.is_inferred ? 1 : 0);
    for (const uint32_t op : ops_of(outlook)) table.Add(node, op);
  }
  return table.Finish();
}

}  // namespace canon
