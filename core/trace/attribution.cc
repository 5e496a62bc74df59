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
  Attribution(const Changes& changes, LocationSources& sources,
              record::Run& run, std::vector<FormerHead>* former_heads)
      : changes_(changes),
        sources_(sources),
        former_heads_(former_heads),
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
      case v1::STEP_KIND_PASS:
      case v1::STEP_KIND_COMMIT:
        CreatedByHand();
        EditedInPlace();
        return ReplacedByHand();
      default:
        CreatedByHand();
        return Merged();
    }
  }

 private:
  Edge From(OpId op, v1::Reason reason) const {
    return {HeadOf(run_, op), reason};
  }

  void ShareHead(OpId op, Ref head) { MutableOpAt(run_, op).set_head(head); }

  void SetHead(OpId op, llvm::ArrayRef<Edge> edges) {
    if (former_heads_ != nullptr && !IsNew(op))
      former_heads_->push_back({number_, op, OpAt(run_, op).head()});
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
    if (!changes_.created.empty()) Created(inputs, all_inputs());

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
  void Created(llvm::ArrayRef<Edge> inputs, Ref all_inputs) {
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

    llvm::SmallDenseMap<mlir::Location, Ref> head_at;
    for (const Changes::Op& created : changes_.created) {
      // A clone of the root takes its place, like any other new op.
      if (const std::optional<OpId> original = OriginalOf(created);
          original && original != root_ && !IsErased(*original)) {
        SetHead(created.id, {From(*original, v1::REASON_COPIED)});
        continue;
      }
      const auto match = originals.find({created.name, created.location});
      if (match == originals.end() || match->second.empty()) {
        const auto [head, is_first] = head_at.try_emplace(created.location);
        if (is_first)
          head->second = WithSourcesOf(created.location, inputs, all_inputs);
        ShareHead(created.id, head->second);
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

  // A pattern may give a new op the location of an op that it only read.
  Ref WithSourcesOf(mlir::Location location, llvm::ArrayRef<Edge> inputs,
                    Ref all_inputs) {
    // If the inliner has just moved the root, its call is no origin of it yet.
    const bool was_moved =
        llvm::isa<mlir::CallSiteLoc>(changes_.root_location) &&
        sources_.IsNew(changes_.root_location) && OpAt(run_, root_).is_input();
    llvm::SmallVector<Edge> edges;
    for (const Ref source : sources_.Find(
             location, was_moved ? nullptr : changes_.root_location)) {
      if (!llvm::is_contained(
              llvm::map_range(inputs, std::mem_fn(&Edge::parent)), source))
        edges.push_back({source, v1::REASON_SAME_LOCATION});
    }
    if (edges.empty()) return all_inputs;
    // If the location is that op's alone, the new op descends from it.
    edges.insert(
        llvm::isa<mlir::FusedLoc>(location) ? edges.begin() : edges.end(),
        {all_inputs, v1::REASON_KEPT});
    return AddNode(run_, number_, edges);
  }

  // Outside a pattern, only a clone's original is known for sure.
  void CreatedByHand() {
    llvm::SmallDenseMap<mlir::Location, std::optional<Ref>> head_at;
    llvm::SmallDenseMap<OpId, std::optional<OpId>> parent_of_unknown;
    for (const Changes::Op& created : changes_.created) {
      const std::optional<OpId> original = OriginalOf(created);
      const auto [shared, is_first] = head_at.try_emplace(created.location);
      if (!original && !is_first && shared->second) {
        ShareHead(created.id, *shared->second);
        continue;
      }
      llvm::SmallVector<Edge> edges;
      if (original) edges.push_back(From(*original, v1::REASON_COPIED));
      // An inlined op has the location of its call as well.
      for (const Ref source :
           sources_.Find(created.location, /*known=*/nullptr)) {
        if (!original || source != edges.front().parent)
          edges.push_back({source, v1::REASON_SAME_LOCATION});
      }
      if (edges.empty()) {
        parent_of_unknown[created.id] = created.parent;
        continue;
      }
      SetHead(created.id, edges);
      if (!original) shared->second = HeadOf(run_, created.id);
    }
    for (const Changes::Op& created : changes_.created) {
      if (!parent_of_unknown.contains(created.id)) continue;
      std::optional<OpId> around = created.id;
      while (around && parent_of_unknown.contains(*around))
        around = parent_of_unknown[*around];
      SetHead(
          created.id,
          {{InputRef(FirstOriginOf(RecordReader(run_), around.value_or(root_))),
            v1::REASON_NOT_FOLLOWED}});
    }
  }

  void EditedInPlace() {
    for (const OpId op : changes_.rewritten)
      SetHead(op, {From(op, v1::REASON_MODIFIED)});
    for (const Changes::Op& op : changes_.relocated) {
      if (IsNew(op.id) || IsErased(op.id)) continue;
      llvm::SmallVector<Edge> edges = {From(op.id, v1::REASON_KEPT)};
      for (const Ref source : sources_.Find(op.location, /*known=*/nullptr)) {
        if (source != edges.front().parent &&
            source != InputRef(FirstOriginOf(RecordReader(run_), op.id)))
          edges.push_back({source, v1::REASON_SAME_LOCATION});
      }
      if (edges.size() > 1) SetHead(op.id, edges);
    }
  }

  void ReplacedByHand() {
    for (const auto [replaced, replacement] : changes_.replaced) {
      if (!replacement) continue;
      const Ref head = HeadOf(run_, *replacement);
      const Edge gained = From(replaced, OpAt(run_, replaced).name() ==
                                                 OpAt(run_, *replacement).name()
                                             ? v1::REASON_MERGED
                                             : v1::REASON_REPLACED);
      const record::Node* node =
          IsNode(head) ? &run_.nodes(IndexOf(head)) : nullptr;
      if (node != nullptr && node->reasons_size() == 1 &&
          node->reasons(0) == v1::REASON_NOT_FOLLOWED) {
        SetHead(*replacement, {{gained.parent, v1::REASON_REPLACED}});
      } else if (head != gained.parent &&
                 (node == nullptr ||
                  !llvm::is_contained(node->parents(), gained.parent))) {
        SetHead(*replacement, {{head, v1::REASON_KEPT}, gained});
      }
    }
  }

  std::optional<OpId> OriginalOf(const Changes::Op& created) const {
    const auto entry = changes_.originals.find(created.id);
    return entry == changes_.originals.end() ? std::nullopt
                                             : std::optional(entry->second);
  }

  bool IsErased(OpId op) const { return OpAt(run_, op).erased_by() == number_; }

  const Changes& changes_;
  LocationSources& sources_;
  std::vector<FormerHead>* const former_heads_;
  record::Run& run_;
  const uint32_t number_;
  const record::Step& step_;
  const OpId root_;
};

}  // namespace

void AttributeLastStep(const Changes& changes, LocationSources& sources,
                       record::Run& run,
                       std::vector<FormerHead>* former_heads) {
  Attribution(changes, sources, run, former_heads).Apply();
}

}  // namespace canon
