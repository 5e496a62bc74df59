#include "core/check/rewritten_ops.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/check/semantics.h"
#include "core/check/semantics/elementwise.h"
#include "mlir/IR/BuiltinTypes.h"

namespace canon::check {
namespace {

bool HasFloats(const Node& op) {
  return llvm::any_of(op.results, [](const Variable& each) {
    return FormatOf(each.type) != nullptr;
  });
}

// Interfaces tell rewrites the sizes and ranges of the results of any op.
bool HasInferredProperties(const Variable& result) {
  const auto tensor = llvm::dyn_cast<mlir::TensorType>(result.type);
  return tensor ? !tensor.hasStaticShape()
                : FormatOf(result.type) == nullptr ||
                      llvm::isa<mlir::BaseMemRefType>(result.type);
}

// Whatever else such an op means, memory may hold any number.
bool LoadsNumber(const Node& op) {
  return op.effect == Effect::kReads && op.results.size() == 1 &&
         op.results[0].type.isIntOrFloat() && op.name().ends_with(".load");
}

std::vector<llvm::StringRef> Sorted(std::vector<llvm::StringRef> names) {
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}

}  // namespace

Latitude LatitudeOf(const Node& op) {
  if (MayChangeValues(op)) return Latitude::kFastmath;
  return op.semantics != nullptr && op.semantics->is_inexact && HasFloats(op)
             ? Latitude::kRounding
             : Latitude::kNone;
}

RewrittenOps::RewrittenOps(const Node& before, const Node& after,
                           const Change& change, const Node* root,
                           const Slicer& slicer)
    : change_(change), slicer_(slicer) {
  llvm::SmallDenseMap<uint64_t, int, 16> balance;
  std::vector<const Node*> all;
  const auto count = [&](const Node& top, int weight) {
    Walk(top, [&](const Node& op) {
      if (&op == &before || &op == &after) return;
      balance[op.Key() >> 1] += weight;
      all.push_back(&op);
    });
    llvm::append_range(operands_, UsedBy(top));
  };
  if (change.is_whole) {
    count(before, -1);
    count(after, 1);
  }
  for (const Site& site : change.sites) {
    for (const Node* op : site.removed) count(*op, -1);
    for (const Node* op : site.added) count(*op, 1);
  }
  for (const Use& use : change.uses)
    operands_.insert(operands_.end(), {use.before->operands[use.operand],
                                       use.after->operands[use.operand]});
  llvm::copy_if(all, std::back_inserter(ops_),
                [&](const Node* op) { return balance[op->Key() >> 1] != 0; });
  if (root != nullptr) ops_.push_back(root);
  for (const Node* op : ops_) llvm::append_range(operands_, op->operands);
}

void RewrittenOps::VisitProducers(
    int max_distance, llvm::function_ref<void(const Node&, int)> visit) const {
  llvm::DenseSet<const Node*> seen;
  std::vector<Variable> level = operands_;
  for (int distance = 1; distance <= max_distance && !level.empty();
       ++distance) {
    for (const Variable& each : std::exchange(level, {})) {
      const Node* op = each.constant != nullptr ? each.constant.get()
                                                : slicer_.ProducerOf(each);
      if (op == nullptr || !seen.insert(op).second) continue;
      visit(*op, distance);
      if (op->semantics != nullptr) llvm::append_range(level, UsedBy(*op));
    }
  }
}

Latitude RewrittenOps::latitude() const {
  Latitude latitude = Latitude::kNone;
  for (const Node* op : ops_) latitude = std::max(latitude, LatitudeOf(*op));
  VisitProducers(1, [&](const Node& op, int) {
    latitude = MayChangeValues(op) ? Latitude::kFastmath : latitude;
  });
  return latitude;
}

std::vector<llvm::StringRef> RewrittenOps::Uninterpreted() const {
  std::vector<llvm::StringRef> names;
  for (const Node* op : ops_) {
    if (op->semantics == nullptr) names.push_back(op->name());
  }
  return Sorted(std::move(names));
}

std::vector<llvm::StringRef> RewrittenOps::Doubtful(bool is_fold) const {
  std::vector<llvm::StringRef> names;
  const auto is_unknown = [](const Node& op) {
    return op.semantics == nullptr || op.semantics->is_partial;
  };
  for (const Node* op : ops_) {
    if (is_unknown(*op)) names.push_back(op->name());
  }
  const auto add_parents = [&](const Scopes& scopes) {
    for (const Scope& scope : llvm::drop_begin(scopes)) {
      if (is_unknown(*scope.before)) names.push_back(scope.before->name());
    }
  };
  for (const Site& site : change_.sites) add_parents(site.scopes);
  for (const Use& use : change_.uses) add_parents(use.scopes);
  constexpr int kFarthest = 32;
  VisitProducers(kFarthest, [&](const Node& op, int distance) {
    const bool is_near = distance <= 2 && (!is_fold || op.operands.empty());
    if (is_unknown(op) && !op.IsBlackBox() && !LoadsNumber(op) &&
        (is_near || llvm::any_of(op.results, HasInferredProperties)))
      names.push_back(op.name());
  });
  return Sorted(std::move(names));
}

}  // namespace canon::check
