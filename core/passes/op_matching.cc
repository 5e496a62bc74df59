#include "core/passes/op_matching.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/rewrite/op_map.h"
#include "llvm/ADT/STLExtras.h"
#include "mlir/IR/OpDefinition.h"

namespace canon {
namespace {

using Ops = llvm::ArrayRef<OpSummary*>;
// An op without a key takes no part in a round of matching.
using Key = std::optional<size_t>;

bool HasLocation(const OpSummary& op) {
  return !llvm::isa<mlir::UnknownLoc>(op.location);
}

Key SameExpression(const OpSummary& op, bool /*is_older*/) {
  return op.expression;
}

// Without a location, the users of an op say more about it than its order does.
Key SameButForOperands(const OpSummary& op, bool /*is_older*/) {
  if (!HasLocation(op) && op.has_results) return std::nullopt;
  return llvm::hash_combine(op.content, op.location);
}

Key ChangedInPlace(const OpSummary& op, bool /*is_older*/) {
  if (!HasLocation(op) && op.children.empty()) return std::nullopt;
  return llvm::hash_combine(op.name, op.location);
}

// MLIR erases the location of a constant that it merges or hoists.
Key ConstantThatLostItsLocation(const OpSummary& op, bool is_older) {
  if (!op.is_constant || HasLocation(op) != is_older) return std::nullopt;
  return op.content;
}

// A pass such as strip-debuginfo erases the locations of all ops.
Key OpThatLostItsLocation(const OpSummary& op, bool is_older) {
  if (HasLocation(op) != is_older) return std::nullopt;
  return op.content;
}

class Matcher {
 public:
  void Match(std::vector<OpSummary>& before, std::vector<OpSummary>& after) {
    Pair(before.front(), after.front());
    MatchChildren();
    // The ops that are left have moved to another parent, if they live at all.
    MatchAmong(llvm::to_vector(llvm::make_pointer_range(before)),
               llvm::to_vector(llvm::make_pointer_range(after)));
    MatchChildren();
  }

 private:
  enum class Sizes : bool { kEqual, kAny };

  void Pair(OpSummary& older, OpSummary& newer) {
    older.match = &newer;
    newer.match = &older;
    pairs_.push_back(&older);
  }

  void MatchChildren() {
    while (next_parent_ < pairs_.size()) {
      const OpSummary& older = *pairs_[next_parent_++];
      MatchAmong(older.children, older.match->children);
    }
  }

  // The strongest evidence goes first.
  void MatchAmong(Ops older, Ops newer) {
    if (older.empty() || newer.empty()) return;
    MatchBy(SameExpression, Sizes::kEqual, older, newer);
    MatchBy(SameButForOperands, Sizes::kEqual, older, newer);
    MatchBy(ConstantThatLostItsLocation, Sizes::kAny, older, newer);
    MatchProducers();
    MatchBy(SameExpression, Sizes::kAny, older, newer);
    MatchBy(OpThatLostItsLocation, Sizes::kEqual, older, newer);
    MatchBy(ChangedInPlace, Sizes::kEqual, older, newer);
    MatchProducers();
  }

  // Pairs off, in order, the unmatched ops that have equal keys.
  void MatchBy(Key (*key_of)(const OpSummary&, bool), Sizes sizes, Ops older,
               Ops newer) {
    struct Group {
      llvm::SmallVector<OpSummary*, 1> older;
      size_t newer = 0;
      size_t paired = 0;
    };
    absl::flat_hash_map<size_t, Group> groups;
    for (OpSummary* op : older) {
      const Key key = op->match ? std::nullopt : key_of(*op, /*is_older=*/true);
      if (key) groups[*key].older.push_back(op);
    }
    std::vector<std::pair<OpSummary*, Group*>> candidates;
    for (OpSummary* op : newer) {
      const Key key =
          op->match ? std::nullopt : key_of(*op, /*is_older=*/false);
      const auto group = key ? groups.find(*key) : groups.end();
      if (group == groups.end()) continue;
      candidates.emplace_back(op, &group->second);
      ++group->second.newer;
    }
    for (const auto& [op, group] : candidates) {
      if (group->paired < group->older.size() &&
          (sizes == Sizes::kAny || group->newer == group->older.size())) {
        Pair(*group->older[group->paired++], *op);
      }
    }
  }

  // Pairs the ops that look alike and give matched users the same operand.
  void MatchProducers() {
    while (next_user_ < pairs_.size()) {
      const OpSummary& user = *pairs_[next_user_++];
      if (user.producers.size() != user.match->producers.size()) continue;
      for (const auto [older, newer] :
           llvm::zip(user.producers, user.match->producers)) {
        if (older && newer && !older->match && !newer->match &&
            older->content == newer->content &&
            (older->location == newer->location || !HasLocation(*newer))) {
          Pair(*older, *newer);
        }
      }
    }
  }

  // These are the older ops of all pairs, in the order in which they were made.
  std::vector<OpSummary*> pairs_;
  size_t next_parent_ = 0;
  size_t next_user_ = 0;
};

}  // namespace

std::vector<OpSummary> SummarizeOps(mlir::Operation* root) {
  std::vector<OpSummary> ops;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    ops.push_back(
        {.op = op,
         .name = op->getName(),
         .location = op->getLoc(),
         .is_constant = op->hasTrait<mlir::OpTrait::ConstantLike>(),
         .has_results = op->getNumResults() > 0,
         .content = llvm::hash_combine(
             op->getName(), op->getRawDictionaryAttrs(), op->hashProperties(),
             mlir::TypeRange(op->getResultTypes()))});
  });
  OpMap<OpSummary*> summary_of(ops.size());
  for (OpSummary& each : ops) summary_of[each.op] = &each;
  for (OpSummary& each : llvm::drop_begin(ops)) {
    summary_of[each.op->getParentOp()]->children.push_back(&each);
    llvm::hash_code hash = llvm::hash_combine(each.content, each.location);
    for (const mlir::Value operand : each.op->getOperands()) {
      OpSummary*& producer = each.producers.emplace_back(nullptr);
      if (auto result = llvm::dyn_cast_if_present<mlir::OpResult>(operand)) {
        producer = summary_of.lookup(result.getOwner());
        hash = llvm::hash_combine(
            hash, result.getResultNumber(),
            producer ? producer->expression : llvm::hash_code(0));
      } else if (operand) {
        hash = llvm::hash_combine(
            hash, llvm::cast<mlir::BlockArgument>(operand).getArgNumber());
      }
    }
    each.expression = hash;
  }
  return ops;
}

void MatchOps(std::vector<OpSummary>& before, std::vector<OpSummary>& after) {
  Matcher().Match(before, after);
}

}  // namespace canon
