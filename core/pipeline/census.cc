#include "core/pipeline/census.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "mlir/IR/OperationSupport.h"

namespace canon {
namespace {

// A location that more ops share says too little about where a new one is from.
constexpr size_t kMaxSources = 16;

// Locations share their parts, so a small one can unfold into a huge tree.
constexpr int kMaxVisits = 64;

// Whether a pass that keeps an op might give it `now` in place of `before`.
bool IsRelabelled(mlir::Location before, mlir::Location now) {
  const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(now);
  const auto fused = llvm::dyn_cast<mlir::FusedLoc>(now);
  return llvm::isa<mlir::UnknownLoc>(now) ||
         (call && call.getCallee() == before) ||
         (fused && fused.getLocations().size() == 1 &&
          fused.getLocations().front() == before);
}

}  // namespace

Census::Census(mlir::Operation* root, OpIds& ids)
    : root_(root), ids_(ids), before_(List()) {
  Describe(before_);
}

std::vector<Census::Entry> Census::List() const {
  std::vector<Entry> entries;
  root_->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    entries.push_back({op, 0, op->getName(), op->getLoc(), 0, {}});
  });
  return entries;
}

void Census::Describe(std::vector<Entry>& entries) {
  for (Entry& entry : entries) entry.id = ids_.Of(entry.op);
  for (Entry& entry : entries) {
    mlir::Operation* op = entry.op;
    entry.form = llvm::hash_combine(
        op->getRawDictionaryAttrs(), op->hashProperties(), entry.location,
        mlir::TypeRange(op->getResultTypes()), ids_.Find(op->getParentOp()));
    for (const mlir::Value operand : op->getOperands()) {
      const auto argument =
          llvm::dyn_cast_if_present<mlir::BlockArgument>(operand);
      entry.producers.push_back(
          ids_.Find(operand ? operand.getDefiningOp() : nullptr));
      entry.form = llvm::hash_combine(entry.form, entry.producers.back(),
                                      argument ? argument.getArgNumber() : 0);
    }
  }
}

PassEffects Census::Compare() {
  after_ = List();
  Match();
  for (const Entry& entry : before_) ids_.Forget(entry.op);
  for (const Entry& entry : after_) {
    ids_.Forget(entry.op);
    if (entry.twin != nullptr) ids_.Assign(entry.op, entry.twin->id);
  }
  Describe(after_);

  PassEffects effects;
  for (const Entry& entry : before_) {
    if (entry.twin == nullptr) {
      effects.erased.push_back(entry.id);
    } else if (entry.twin->form != entry.form) {
      effects.modified.push_back(entry.id);
    }
  }
  for (const Entry& entry : after_) {
    if (entry.twin == nullptr || entry.twin->op != entry.op) {
      effects.arrived.push_back(entry.op);
    }
  }
  effects.changed =
      !effects.modified.empty() ||
      !std::ranges::equal(before_, after_, {}, &Entry::id, &Entry::id);
  FindReplacements(effects);
  FindSources(effects);
  return effects;
}

void Census::Match() {
  const auto pair = [](Entry& older, Entry& newer) {
    if (older.twin != nullptr || newer.twin != nullptr) return;
    older.twin = &newer;
    newer.twin = &older;
  };
  pair(before_.front(), after_.front());

  struct Lookalikes {
    llvm::SmallVector<Entry*, 1> older;
    llvm::SmallVector<Entry*, 1> newer;
  };
  llvm::DenseMap<std::pair<mlir::OperationName, mlir::Location>, Lookalikes>
      looks;
  llvm::DenseMap<mlir::Operation*, Entry*> was_at;
  for (Entry& entry : llvm::drop_begin(before_)) {
    looks[{entry.name, entry.location}].older.push_back(&entry);
    was_at[entry.op] = &entry;
  }
  for (Entry& entry : llvm::drop_begin(after_)) {
    looks[{entry.name, entry.location}].newer.push_back(&entry);
  }

  // Among ops without a location, the look says nothing. Among unequal numbers
  // of lookalikes, it does not say which is which.
  for (auto& [look, ops] : looks) {
    const bool is_known = !llvm::isa<mlir::UnknownLoc>(look.second);
    for (Entry* newer : ops.newer) {
      Entry* older = was_at.lookup(newer->op);
      if (older != nullptr && older->name == look.first &&
          older->location == look.second &&
          (!is_known || ops.older.size() != ops.newer.size())) {
        pair(*older, *newer);
      }
    }
    if (!is_known || ops.older.size() != ops.newer.size()) continue;
    for (const auto [older, newer] : llvm::zip(ops.older, ops.newer))
      pair(*older, *newer);
  }
  for (Entry& newer : after_) {
    Entry* older = was_at.lookup(newer.op);
    if (older != nullptr && older->name == newer.name &&
        IsRelabelled(older->location, newer.location)) {
      pair(*older, newer);
    }
  }
}

void Census::FindReplacements(PassEffects& effects) const {
  llvm::DenseMap<OpId, const Entry*> gone;
  llvm::DenseMap<OpId, const Entry*> present;
  // Users that correspond, so that their operands do.
  std::vector<std::pair<const Entry*, const Entry*>> users;
  for (const Entry& entry : after_) present[entry.id] = &entry;
  for (const Entry& entry : before_) {
    if (entry.twin == nullptr) {
      gone[entry.id] = &entry;
    } else if (entry.twin->form != entry.form) {
      users.emplace_back(&entry, entry.twin);
    }
  }
  while (!users.empty()) {
    const auto [older, newer] = users.back();
    users.pop_back();
    if (older->name != newer->name ||
        older->producers.size() != newer->producers.size()) {
      continue;
    }
    for (const auto [was, is] : llvm::zip(older->producers, newer->producers)) {
      if (!was || !is || !gone.contains(*was) || !present.contains(*is))
        continue;
      effects.replaced.emplace_back(*was, *is);
      users.emplace_back(gone[*was], present[*is]);
      gone.erase(*was);
    }
  }
}

void Census::FindSources(PassEffects& effects) const {
  llvm::DenseMap<mlir::Location, llvm::SmallVector<OpId, 1>> had_location;
  for (const Entry& entry : before_)
    had_location[entry.location].push_back(entry.id);
  llvm::DenseMap<OpId, OpId> first_replaced;
  for (const auto& [replaced, heir] : effects.replaced) {
    first_replaced.try_emplace(heir, replaced);
  }

  const auto look_up = [&](mlir::Location whole) {
    std::vector<OpId> found;
    int visits = 0;
    whole->walk([&](mlir::Location part) {
      if (++visits > kMaxVisits) return mlir::WalkResult::interrupt();
      const auto ops = had_location.find(part);
      if (ops == had_location.end() || llvm::isa<mlir::UnknownLoc>(part)) {
        return mlir::WalkResult::advance();
      }
      if (ops->second.size() <= kMaxSources)
        llvm::append_range(found, ops->second);
      return mlir::WalkResult::skip();
    });
    return found;
  };

  llvm::DenseMap<mlir::Location, size_t> source_at;
  for (const Entry& entry : after_) {
    if (entry.twin != nullptr) continue;
    const auto [known, is_new] =
        source_at.try_emplace(entry.location, effects.sources.size());
    if (is_new) effects.sources.push_back({look_up(entry.location)});
    size_t source = known->second;
    if (effects.sources[source].ops.empty()) {
      source = effects.sources.size();
      const auto replaced = first_replaced.find(entry.id);
      const bool is_guess = replaced == first_replaced.end();
      effects.sources.push_back(
          {{is_guess ? ids_.Of(entry.op->getParentOp()) : replaced->second},
           is_guess});
    }
    effects.created.push_back({entry.op, entry.id, source});
  }
}

}  // namespace canon
