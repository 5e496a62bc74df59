#include "core/passes/census.h"

#include <unordered_map>

#include "llvm/ADT/STLExtras.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OperationSupport.h"

namespace canon {
namespace {

// A location that more ops share says too little about where a new one is from.
constexpr size_t kMaxParents = 16;

// Locations share their parts, so a small one can unfold into a huge tree.
constexpr int kMaxVisits = 64;

}  // namespace

Census::Census(mlir::Operation* root, OpIds& ids)
    : root_(root), ids_(ids), before_(List()) {
  Describe(before_);
}

std::vector<Census::Entry> Census::List() const {
  std::vector<Entry> entries;
  root_->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const llvm::hash_code content =
        llvm::hash_combine(op->getRawDictionaryAttrs(), op->hashProperties(),
                           mlir::TypeRange(op->getResultTypes()));
    entries.push_back({op, 0, op->getName(), op->getLoc(), content, 0, {}});
  });
  return entries;
}

void Census::Describe(std::vector<Entry>& entries) {
  for (Entry& entry : entries) entry.id = ids_.Of(entry.op);
  for (Entry& entry : entries) {
    mlir::Operation* op = entry.op;
    entry.form = llvm::hash_combine(entry.content, entry.location,
                                    ids_.Find(op->getParentOp()));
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
  FindParents(effects);
  return effects;
}

void Census::Match() {
  before_.front().twin = &after_.front();
  after_.front().twin = &before_.front();
  const auto has_location = [](const Entry& entry) {
    return !llvm::isa<mlir::UnknownLoc>(entry.location);
  };
  MatchBy([](const Entry& entry, bool) -> size_t {
    return llvm::hash_combine(entry.name, entry.location, entry.content);
  });
  // Ops that were changed in place.
  MatchBy([&](const Entry& entry, bool) -> std::optional<size_t> {
    if (!has_location(entry)) return std::nullopt;
    return llvm::hash_combine(entry.name, entry.location);
  });
  // Ops that lost their location.
  MatchBy([&](const Entry& entry, bool is_older) -> std::optional<size_t> {
    if (!is_older && has_location(entry)) return std::nullopt;
    return llvm::hash_combine(entry.name, entry.content);
  });
}

void Census::MatchBy(
    llvm::function_ref<std::optional<size_t>(const Entry&, bool is_older)>
        key_of) {
  using Group = llvm::SmallVector<Entry*, 1>;
  std::unordered_map<size_t, std::pair<Group, Group>> groups;
  for (const bool is_older : {true, false}) {
    for (Entry& entry : is_older ? before_ : after_) {
      if (entry.twin != nullptr) continue;
      if (const std::optional<size_t> key = key_of(entry, is_older)) {
        (is_older ? groups[*key].first : groups[*key].second).push_back(&entry);
      }
    }
  }
  for (const auto& [key, group] : groups) MatchGroup(group.first, group.second);
}

void Census::MatchGroup(llvm::ArrayRef<Entry*> older,
                        llvm::ArrayRef<Entry*> newer) {
  llvm::SmallDenseMap<mlir::Operation*, Entry*> was_at;
  for (Entry* entry : older) was_at[entry->op] = entry;
  const bool all_stayed = llvm::all_of(
      newer, [&](const Entry* entry) { return was_at.contains(entry->op); });
  // Without a location, only a constant is known by its content.
  const bool by_order =
      !all_stayed && older.size() == newer.size() &&
      (!llvm::isa<mlir::UnknownLoc>(newer.front()->location) ||
       newer.front()->op->hasTrait<mlir::OpTrait::ConstantLike>());
  for (const auto [index, entry] : llvm::enumerate(newer)) {
    if (Entry* twin = by_order ? older[index] : was_at.lookup(entry->op)) {
      twin->twin = entry;
      entry->twin = twin;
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

void Census::FindParents(PassEffects& effects) const {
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
      if (ops->second.size() <= kMaxParents)
        llvm::append_range(found, ops->second);
      return mlir::WalkResult::skip();
    });
    return found;
  };

  llvm::DenseMap<mlir::Location, size_t> parents_at;
  for (const Entry& entry : after_) {
    if (entry.twin != nullptr) continue;
    const auto [known, is_new] =
        parents_at.try_emplace(entry.location, effects.parents.size());
    if (is_new) effects.parents.push_back({look_up(entry.location)});
    size_t parents = known->second;
    if (effects.parents[parents].ops.empty()) {
      parents = effects.parents.size();
      const auto replaced = first_replaced.find(entry.id);
      const bool is_guess = replaced == first_replaced.end();
      effects.parents.push_back(
          {{is_guess ? ids_.Of(entry.op->getParentOp()) : replaced->second},
           is_guess});
    }
    effects.created.push_back({entry.op, entry.id, parents});
  }
}

}  // namespace canon
