#include "core/passes/pass_ir_diff.h"

#include <algorithm>

#include "core/ir/location_tag.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {

PassIrDiff::PassIrDiff(mlir::Operation* root, OpIds& ids)
    : root_(root), ids_(ids), before_(Summarize()) {}

// The hashes cover all that the printer shows of an op, apart from the ops in
// its regions. So no change to the IR can pass for none.
PassIrDiff::Summary PassIrDiff::Summarize() const {
  Summary summary;
  llvm::DenseMap<mlir::Block*, size_t> blocks;
  root_->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    Entry& entry = summary.ops.emplace_back(
        Entry{op, ids_.Of(op),
              llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                                 op->hashProperties(),
                                 mlir::TypeRange(op->getResultTypes())),
              WithoutTag(op->getLoc())});
    entry.form = llvm::hash_combine(entry.content, entry.location);
    for (mlir::Region& region : op->getRegions()) {
      for (auto [index, block] : llvm::enumerate(region)) {
        const size_t hash = blocks[&block] =
            llvm::hash_combine(entry.id, region.getRegionNumber(), index);
        entry.form = llvm::hash_combine(entry.form, hash);
        for (const mlir::BlockArgument argument : block.getArguments()) {
          entry.form = llvm::hash_combine(entry.form, argument.getType(),
                                          WithoutTag(argument.getLoc()));
        }
      }
    }
  });
  summary.by_id.reserve(summary.ops.size());
  for (Entry& entry : summary.ops) {
    summary.by_id[entry.id] = &entry;
    entry.block = blocks.lookup(entry.op->getBlock());
    entry.first_producer = summary.producers.size();
    entry.operands = entry.op->getNumOperands();
    for (const mlir::Value operand : entry.op->getOperands()) {
      std::optional<OpId>& producer = summary.producers.emplace_back();
      if (auto result = llvm::dyn_cast_if_present<mlir::OpResult>(operand)) {
        producer = ids_.Find(result.getOwner());
        entry.form =
            llvm::hash_combine(entry.form, producer, result.getResultNumber());
      } else if (auto argument =
                     llvm::dyn_cast_if_present<mlir::BlockArgument>(operand)) {
        entry.form =
            llvm::hash_combine(entry.form, blocks.lookup(argument.getOwner()),
                               argument.getArgNumber());
      }
    }
    for (mlir::Block* successor : entry.op->getSuccessors())
      entry.form = llvm::hash_combine(entry.form, blocks.lookup(successor));
  }
  return summary;
}

PassIrDiff::Result PassIrDiff::Compare(
    const llvm::DenseSet<OpId>& erased) const {
  const Summary after = Summarize();
  Result result;
  for (const Entry& older : before_.ops) {
    if (const Entry* newer = after.by_id.lookup(older.id)) {
      if (newer->form != older.form) result.modified.push_back(older.op);
      if (newer->content != older.content) result.rewritten.push_back(older.op);
      if (newer->location != older.location)
        result.relocated.push_back(older.op);
    } else if (ids_.Find(older.op) == older.id) {
      result.removed.push_back(older.op);
    }
  }
  const auto place = [](const Entry& op) { return std::pair(op.id, op.block); };
  result.is_reordered =
      !std::ranges::equal(before_.ops, after.ops, {}, place, place);
  if (!erased.empty()) FindReplacements(after, erased, result);
  return result;
}

void PassIrDiff::FindReplacements(const Summary& after,
                                  const llvm::DenseSet<OpId>& erased,
                                  Result& result) const {
  // Where two users correspond, so do their operands.
  std::vector<std::pair<OpId, OpId>> users;
  users.reserve(result.modified.size());
  for (mlir::Operation* op : result.modified)
    users.emplace_back(ids_.Of(op), ids_.Of(op));
  llvm::DenseSet<OpId> replaced;
  while (!users.empty()) {
    const auto older =
        before_.ProducersOf(*before_.by_id.at(users.back().first));
    const auto newer = after.ProducersOf(*after.by_id.at(users.back().second));
    users.pop_back();
    if (older.size() != newer.size()) continue;
    for (const auto [was, is] : llvm::zip(older, newer)) {
      const Entry* gone =
          was && erased.contains(*was) ? before_.by_id.lookup(*was) : nullptr;
      const Entry* successor = is ? after.by_id.lookup(*is) : nullptr;
      if (gone == nullptr || successor == nullptr) continue;
      // An older op that is no duplicate may be no more than an operand of the
      // erased one, and does not stand for it.
      const bool is_duplicate = gone->content == successor->content;
      if ((is_duplicate || !before_.by_id.contains(*is)) &&
          replaced.insert(*was).second) {
        result.replaced.emplace_back(*was, *is);
        if (is_duplicate) users.emplace_back(*was, *is);
      }
    }
  }
}

}  // namespace canon
