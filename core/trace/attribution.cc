#include "core/trace/attribution.h"

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/trace/origin_graph.h"
#include "core/trace/record_access.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {
namespace {

class Attribution {
 public:
  Attribution(const Changes& changes, record::Run& run)
      : changes_(changes),
        run_(run),
        number_(run.steps_size()),
        step_(*run.steps().rbegin()),
        root_(step_.root()) {}

  void Apply() {
    switch (step_.kind()) {
      case v1::STEP_KIND_PATTERN:
      case v1::STEP_KIND_FOLD:
        return Rewritten();
      case v1::STEP_KIND_CONSTANT_HOIST:
        return SetHead(root_, {From(root_, v1::REASON_HOISTED)});
      default:
        return Merged();
    }
  }

 private:
  Edge From(OpId op, v1::Reason reason) const {
    return {HeadOf(run_, op), reason};
  }

  void ShareHead(OpId op, Ref head) { MutableOpAt(run_, op).set_head(head); }

  void SetHead(OpId op, llvm::ArrayRef<Edge> edges) {
    ShareHead(op, AddNode(run_, number_, edges));
  }

  bool IsNew(OpId op) const { return OpAt(run_, op).created_by() == number_; }

  // Such an op was dead code, or has a copy in a new region.
  bool WentWithItsParent(const Changes::Op& erased) const {
    return erased.parent && OpAt(run_, *erased.parent).erased_by() == number_;
  }

  // The op that stays stands for its duplicates. Any other erased op was dead.
  void Merged() {
    for (const auto [replaced, replacement] : changes_.replaced) {
      if (!replacement) continue;
      SetHead(*replacement, {From(*replacement, v1::REASON_KEPT),
                             From(replaced, v1::REASON_MERGED)});
    }
  }

  // The ops that a rewrite creates stand for its root, and for all the ops that
  // it used up.
  void Rewritten() {
    const bool root_stays = OpAt(run_, root_).erased_by() == 0 &&
                            !llvm::is_contained(step_.replaced(), root_);
    llvm::SmallVector<Edge> inputs = {
        From(root_, root_stays ? v1::REASON_CREATED_FOR : v1::REASON_REPLACED)};
    for (const Changes::Op& erased : changes_.erased) {
      if (erased.id != root_ && !WentWithItsParent(erased)) {
        inputs.push_back(From(erased.id, v1::REASON_CONSUMED));
      }
    }
    for (const OpId op : changes_.left_dead) {
      inputs.push_back(From(op, v1::REASON_LEFT_DEAD));
    }

    // They share one node, however many ops come to stand for them.
    std::optional<Ref> shared;
    const auto all_inputs = [&] {
      if (!shared) shared = AddNode(run_, number_, inputs);
      return *shared;
    };
    if (!changes_.created.empty()) Created(all_inputs());

    for (const auto [replaced, replacement] : changes_.replaced) {
      if (!replacement || *replacement == replaced || IsNew(*replacement))
        continue;
      const Edge gained = replaced == root_
                              ? Edge{all_inputs(), v1::REASON_KEPT}
                              : From(replaced, v1::REASON_REPLACED);
      SetHead(*replacement, {From(*replacement, v1::REASON_KEPT), gained});
    }

    if (root_stays && (changes_.created.empty() ||
                       llvm::is_contained(step_.modified(), root_))) {
      inputs.front() = From(root_, v1::REASON_MODIFIED);
      SetHead(root_, inputs);
    }
  }

  // A new op with the name and location of an erased one is a copy of it.
  void Created(Ref all_inputs) {
    using Look = std::pair<mlir::OperationName, mlir::Location>;
    llvm::SmallDenseMap<Look, llvm::SmallVector<const Changes::Op*, 1>>
        originals;
    for (const Changes::Op& erased : changes_.erased) {
      if (erased.id == root_) continue;
      originals[{erased.name, erased.location}].push_back(&erased);
    }
    // Ops that look alike are paired in order: the oldest original gets the
    // first copy.
    for (auto& [look, ops] : originals) {
      std::ranges::sort(ops, std::greater(), &Changes::Op::id);
    }

    for (const Changes::Op& created : changes_.created) {
      const auto match = originals.find({created.name, created.location});
      if (match == originals.end() || match->second.empty()) {
        ShareHead(created.id, all_inputs);
        continue;
      }
      const Changes::Op& original = *match->second.pop_back_val();
      if (WentWithItsParent(original)) {
        SetHead(created.id, {From(original.id, v1::REASON_COPIED)});
      } else {
        SetHead(created.id, {From(original.id, v1::REASON_REPLACED),
                             {all_inputs, v1::REASON_KEPT}});
      }
    }
  }

  const Changes& changes_;
  record::Run& run_;
  const uint32_t number_;
  const record::Step& step_;
  const OpId root_;
};

}  // namespace

void AttributeLastStep(const Changes& changes, record::Run& run) {
  Attribution(changes, run).Apply();
}

void AttributeLastPass(const PassEffects& effects, record::Run& run) {
  const uint32_t number = run.steps_size();
  std::vector<std::optional<Ref>> nodes(effects.parents.size());
  llvm::DenseMap<OpId, const PassEffects::Parents*> parents_of;
  // An op comes before the ops nested in it, whose origin it may be guessed to
  // be.
  for (const PassEffects::Created& created : effects.created) {
    const PassEffects::Parents& parents = effects.parents[created.parents];
    parents_of[created.id] = &parents;
    std::optional<Ref>& node = nodes[created.parents];
    if (!node) {
      llvm::SmallVector<Edge> edges;
      for (const OpId op : parents.ops) {
        edges.push_back(
            {HeadOf(run, op), parents.is_guess ? v1::REASON_NOT_FOLLOWED
                              : MutableOpAt(run, op).erased_by() == number
                                  ? v1::REASON_REPLACED
                                  : v1::REASON_SAME_LOCATION});
      }
      node = AddNode(run, number, edges);
    }
    MutableOpAt(run, created.id).set_head(*node);
  }
  for (const auto& [replaced, replacement] : effects.replaced) {
    const PassEffects::Parents* parents = parents_of.lookup(replacement);
    if (parents != nullptr && llvm::is_contained(parents->ops, replaced))
      continue;
    const bool is_duplicate = MutableOpAt(run, replaced).name() ==
                              MutableOpAt(run, replacement).name();
    MutableOpAt(run, replacement)
        .set_head(AddNode(
            run, number,
            {{HeadOf(run, replacement), v1::REASON_KEPT},
             {HeadOf(run, replaced),
              is_duplicate ? v1::REASON_MERGED : v1::REASON_REPLACED}}));
  }
}

}  // namespace canon
