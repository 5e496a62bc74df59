// Gives ops numbers that, unlike their addresses, are the same on every rerun
// and are never reused: the input's ops in pre-order, then new ops as they
// appear. It is not thread-safe.

#ifndef CANON_CORE_REWRITE_OP_IDS_H_
#define CANON_CORE_REWRITE_OP_IDS_H_

#include <cstdint>
#include <optional>

#include "core/rewrite/op_map.h"

namespace canon {

using OpId = uint32_t;

class OpIds {
 public:
  explicit OpIds(OpId first) : next_(first) {}

  // Numbers `op` if it is new. Some patterns build ops without telling anyone.
  OpId Of(mlir::Operation* op) {
    const auto [entry, is_new] = ids_.try_emplace(op, next_);
    if (is_new) ++next_;
    return entry->second;
  }

  std::optional<OpId> Find(mlir::Operation* op) const {
    const auto entry = ids_.find(op);
    return entry == ids_.end() ? std::nullopt : std::optional(entry->second);
  }

  // Gives `id` to an op that has taken the place of the one that had it.
  void Assign(mlir::Operation* op, OpId id) { ids_[op] = id; }

  void Forget(mlir::Operation* op) { ids_.erase(op); }

  unsigned size() const { return ids_.size(); }

  // Returns the number that the next new op gets.
  OpId next() const { return next_; }

 private:
  OpMap<OpId> ids_;
  OpId next_;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OP_IDS_H_
