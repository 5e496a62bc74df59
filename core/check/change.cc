#include "core/check/change.h"

#include <algorithm>
#include <optional>

#include "core/check/semantics.h"
#include "llvm/ADT/SetVector.h"

namespace canon::check {
namespace {

llvm::SmallVector<const Block*> ReachableBlocks(const Region& region) {
  llvm::DenseMap<const void*, const Block*> by_id;
  for (const Block& block : region) by_id[block.id] = &block;
  llvm::SetVector<const Block*> reached;
  if (!region.empty()) reached.insert(region.data());
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached[next]->ops.empty()) continue;
    for (const void* successor : reached[next]->ops.back()->successors) {
      if (const Block* block = by_id.lookup(successor)) reached.insert(block);
    }
  }
  return reached.takeVector();
}

class Differ {
 public:
  Differ(const llvm::DenseSet<uint64_t>& replaced, Change& change)
      : replaced_(replaced), change_(change) {}

  // These return false if the op around the blocks has to count as replaced.
  bool CompareRegions(const Node& before, const Node& after) {
    if (before.regions.size() != after.regions.size()) return false;
    for (size_t region = 0; region < before.regions.size(); ++region) {
      const auto old_blocks = ReachableBlocks(before.regions[region]);
      const auto new_blocks = ReachableBlocks(after.regions[region]);
      const bool is_alike = llvm::all_of_zip(
          old_blocks, new_blocks, [&](const Block* a, const Block* b) {
            scopes_.push_back({&before, &after, region, a});
            const bool fits =
                a->id == b->id &&
                llvm::equal(a->arguments, b->arguments, AreSame) &&
                CompareOps(*a, *b);
            scopes_.pop_back();
            return fits;
          });
      if (!is_alike) return false;
    }
    return true;
  }

 private:
  // Returns whether the op stays, after noting the differences inside it.
  bool Stays(const Node& before, const Node& after) {
    if (replaced_.contains(before.serial)) return false;
    if (&before == &after) return true;
    if (!before.IsLike(after) ||
        before.operands.size() != after.operands.size() ||
        before.successors != after.successors)
      return false;
    const size_t sites = change_.sites.size();
    const size_t uses = change_.uses.size();
    const bool is_indivisible =
        before.is_terminator ||
        (before.semantics != nullptr && before.semantics->is_indivisible);
    if (!CompareRegions(before, after) ||
        (is_indivisible && change_.sites.size() > sites)) {
      change_.sites.erase(change_.sites.begin() + static_cast<ptrdiff_t>(sites),
                          change_.sites.end());
      change_.uses.erase(change_.uses.begin() + static_cast<ptrdiff_t>(uses),
                         change_.uses.end());
      return false;
    }
    for (unsigned operand = 0; operand < before.operands.size(); ++operand) {
      if (!AreSame(before.operands[operand], after.operands[operand]))
        change_.uses.push_back({scopes_, &before, &after, operand});
    }
    return true;
  }

  bool CompareOps(const Block& before, const Block& after) {
    // The ops that stay are in the same order, and new ones have higher
    // serials.
    std::optional<uint64_t> highest;
    const auto is_new = [&](const Node& op) {
      if (!highest) {
        highest = 0;
        for (const NodePtr& each : before.ops)
          highest = std::max(*highest, each->serial);
      }
      return op.serial > *highest;
    };
    Site site;
    const NodePtr* a = before.ops.data();
    const NodePtr* b = after.ops.data();
    const NodePtr* const a_end = a + before.ops.size();
    const NodePtr* const b_end = b + after.ops.size();
    while (a != a_end || b != b_end) {
      const bool has_both = a != a_end && b != b_end;
      const bool is_pair =
          has_both && (*a == *b || (*a)->serial == (*b)->serial);
      if (is_pair && ((*a == *b && replaced_.empty()) || Stays(**a, **b))) {
        ++a, ++b;
        continue;
      }
      const bool is_first = site.removed.empty() && site.added.empty();
      const NodePtr* const a_first = is_first ? a : site.span_before.data();
      const NodePtr* const b_first = is_first ? b : site.span_after.data();
      const bool is_added =
          !is_pair && b != b_end && (a == a_end || is_new(**b));
      if (!is_added) site.removed.push_back((a++)->get());
      if (is_added || is_pair) site.added.push_back((b++)->get());
      site.span_before = {a_first, a};
      site.span_after = {b_first, b};
    }
    if (site.removed.empty() && site.added.empty()) return true;
    if (llvm::any_of(llvm::concat<const Node*>(site.removed, site.added),
                     [](const Node* op) { return op->is_terminator; }))
      return false;
    site.scopes = scopes_;
    change_.sites.push_back(std::move(site));
    return true;
  }

  const llvm::DenseSet<uint64_t>& replaced_;
  Change& change_;
  Scopes scopes_;
};

}  // namespace

Change Change::Between(const Node& before, const Node& after,
                       const llvm::DenseSet<uint64_t>& replaced) {
  Change change;
  if (&before == &after) return change;
  const bool is_local = before.serial == after.serial &&
                        !replaced.contains(before.serial) &&
                        Differ(replaced, change).CompareRegions(before, after);
  return is_local ? change : Change{.is_whole = true};
}

Scopes Change::CommonScopes(bool with_uses) const {
  std::optional<Scopes> common;
  const auto narrow = [&](const Scopes& scopes) {
    if (!common) common = scopes;
    size_t depth = 0;
    while (depth < common->size() && depth < scopes.size() &&
           (*common)[depth].before == scopes[depth].before &&
           (*common)[depth].region == scopes[depth].region) {
      ++depth;
      if ((*common)[depth - 1].block != scopes[depth - 1].block) break;
    }
    common->truncate(depth);
  };
  for (const Site& site : sites) narrow(site.scopes);
  for (const Use& use :
       with_uses ? llvm::ArrayRef(uses) : llvm::ArrayRef<Use>())
    narrow(use.scopes);
  return common.value_or(Scopes());
}

}  // namespace canon::check
