// The ops that a pass has created, in order, until a step takes them over.
//
// It is not thread-safe.

#ifndef CANON_CORE_PASSES_NEW_OPS_H_
#define CANON_CORE_PASSES_NEW_OPS_H_

#include <optional>
#include <utility>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "core/rewrite/op_map.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

class NewOps {
 public:
  struct Entry {
    mlir::Operation* op;                // It is null once the op is destroyed.
    std::optional<OpId> original = {};  // It is set for a clone.
  };

  bool empty() const { return index_.empty(); }

  void Add(const Entry& entry) {
    index_[entry.op] = entries_.size();
    entries_.push_back(entry);
  }

  // Returns null if `op` is not among them.
  Entry* Find(mlir::Operation* op) {
    const auto found = index_.find(op);
    return found == index_.end() ? nullptr : &entries_[found->second];
  }

  void Remove(mlir::Operation* op) {
    if (Entry* entry = Find(op)) entry->op = nullptr;
    index_.erase(op);
  }

  // Puts those in the module into its order, for code that creates its ops in
  // the order of a hash table.
  void SortByPosition(mlir::Operation* root) {
    mlir::Operation* scope = nullptr;
    for (const Entry& entry : entries_) {
      if (entry.op == nullptr || !root->isAncestor(entry.op)) continue;
      if (scope == nullptr) scope = entry.op;
      while (!scope->isAncestor(entry.op)) scope = scope->getParentOp();
    }
    if (scope == nullptr) return;
    scope->walk<mlir::WalkOrder::PreOrder>([this](mlir::Operation* op) {
      if (Entry* entry = Find(op))
        Add({std::exchange(entry->op, nullptr), entry->original});
    });
  }

  // Offers each op in turn, and removes those for which `take` returns true.
  void TakeIf(llvm::function_ref<bool(const Entry&)> take) {
    size_t kept = 0;
    for (const Entry& entry : entries_) {
      if (entry.op == nullptr) continue;
      if (take(entry)) {
        index_.erase(entry.op);
      } else {
        index_[entry.op] = kept;
        entries_[kept++] = entry;
      }
    }
    entries_.resize(kept);
  }

  void MoveTo(NewOps& other) {
    TakeIf([&](const Entry& entry) {
      other.Add(entry);
      return true;
    });
  }

 private:
  std::vector<Entry> entries_;
  OpMap<size_t> index_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_NEW_OPS_H_
