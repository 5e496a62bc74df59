#include "core/passes/pass_ir_diff.h"

#include <utility>

#include "llvm/ADT/DenseSet.h"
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

PassIrDiff::PassIrDiff(mlir::Operation* root, OpIds& ids)
    : root_(root), ids_(ids), before_(SummarizeOps(root)) {
  Describe(before_);
}

// The hashes cover all that the printer shows of an op, apart from the ops in
// its regions. So no change to the IR can pass for none.
void PassIrDiff::Describe(std::vector<OpSummary>& ops) {
  llvm::DenseMap<mlir::Block*, size_t> blocks;
  for (OpSummary& each : ops) {
    each.id = ids_.Of(each.op);
    each.form = llvm::hash_combine(each.content, each.location,
                                   each.op->getNumRegions(),
                                   ids_.Find(each.op->getParentOp()));
    for (mlir::Region& region : each.op->getRegions()) {
      for (auto [index, block] : llvm::enumerate(region)) {
        const size_t hash = blocks[&block] =
            llvm::hash_combine(each.id, region.getRegionNumber(), index);
        each.form = llvm::hash_combine(each.form, hash);
        for (const mlir::BlockArgument argument : block.getArguments()) {
          each.form = llvm::hash_combine(each.form, argument.getType(),
                                         argument.getLoc());
        }
      }
    }
  }
  const auto hash_value = [&](mlir::Value value) -> llvm::hash_code {
    if (!value) return 0;
    if (auto result = llvm::dyn_cast<mlir::OpResult>(value)) {
      return llvm::hash_combine(ids_.Find(result.getOwner()),
                                result.getResultNumber());
    }
    const auto argument = llvm::cast<mlir::BlockArgument>(value);
    return llvm::hash_combine(blocks.lookup(argument.getOwner()),
                              argument.getArgNumber());
  };
  for (OpSummary& each : ops) {
    each.block = blocks.lookup(each.op->getBlock());
    for (const mlir::Value operand : each.op->getOperands()) {
      each.form = llvm::hash_combine(each.form, hash_value(operand));
    }
    for (mlir::Block* successor : each.op->getSuccessors()) {
      each.form = llvm::hash_combine(each.form, blocks.lookup(successor));
    }
  }
}

PassEffects PassIrDiff::Compare() {
  after_ = SummarizeOps(root_);
  MatchOps(before_, after_);
  for (const OpSummary& each : before_) ids_.Forget(each.op);
  for (const OpSummary& each : after_) {
    ids_.Forget(each.op);
    if (each.match != nullptr) ids_.Assign(each.op, each.match->id);
  }
  Describe(after_);

  PassEffects effects;
  for (const OpSummary& each : before_) {
    if (each.match == nullptr) {
      effects.erased.push_back(each.id);
    } else if (each.match->form != each.form) {
      effects.modified.push_back(each.id);
    }
  }
  const auto place = [](const OpSummary& op) {
    return std::pair(op.id, op.block);
  };
  effects.changed = !effects.modified.empty() ||
                    !std::ranges::equal(before_, after_, {}, place, place);
  FindReplacements(effects);
  FindParents(effects);
  return effects;
}

void PassIrDiff::FindReplacements(PassEffects& effects) const {
  // Where two users correspond, so do their operands.
  std::vector<std::pair<const OpSummary*, const OpSummary*>> users;
  for (const OpSummary& each : before_) {
    if (each.match != nullptr && each.match->form != each.form) {
      users.emplace_back(&each, each.match);
    }
  }
  llvm::DenseSet<OpId> replaced;
  while (!users.empty()) {
    const auto [older, newer] = users.back();
    users.pop_back();
    if (older->name != newer->name ||
        older->producers.size() != newer->producers.size()) {
      continue;
    }
    for (const auto [was, is] : llvm::zip(older->producers, newer->producers)) {
      if (was && is && !was->match && replaced.insert(was->id).second) {
        effects.replaced.emplace_back(was->id, is->id);
        users.emplace_back(was, is);
      }
    }
  }
}

void PassIrDiff::FindParents(PassEffects& effects) const {
  llvm::DenseMap<mlir::Location, llvm::SmallVector<OpId, 1>> had_location;
  for (const OpSummary& entry : before_)
    had_location[entry.location].push_back(entry.id);
  llvm::DenseMap<OpId, OpId> first_replaced;
  for (const auto& [replaced, replacement] : effects.replaced) {
    first_replaced.try_emplace(replacement, replaced);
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
  for (const OpSummary& entry : after_) {
    if (entry.match != nullptr) continue;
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
