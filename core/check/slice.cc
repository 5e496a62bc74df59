#include "core/check/slice.h"

#include <functional>

#include "core/check/semantics.h"

namespace canon::check {
namespace {

bool TouchesMemory(const Node* op) { return op->effect > Effect::kAllocates; }

// Returns the values that a program uses and does not define.
std::vector<Variable> FreeVariables(const Slice::Program& program) {
  if (program.body != nullptr) return CapturedBy(*program.body);
  llvm::SmallDenseSet<const void*, 16> defined;
  for (const Node* op : program.ops) {
    for (const Variable& result : op->results) defined.insert(result.id);
  }
  std::vector<Variable> used = program.outputs;
  for (const Node* op : program.ops) llvm::append_range(used, UsedBy(*op));
  std::erase_if(used, [&](const Variable& each) {
    return each.constant != nullptr || !defined.insert(each.id).second;
  });
  return used;
}

void WalkProgram(const Slice::Program& program,
                 llvm::function_ref<void(const Node&)> visit) {
  for (const Node* op : program.ops) Walk(*op, visit);
  if (program.body != nullptr) Walk(*program.body, visit);
}

// Adds the ops of `own` that `other` lacks, without those that only hold them.
void AddChanged(const Slice::Program& own, const Slice::Program& other,
                llvm::DenseSet<const Node*>& changed) {
  llvm::DenseMap<uint64_t, const Node*> others;
  WalkProgram(other, [&](const Node& op) { others[op.serial] = &op; });
  WalkProgram(own, [&](const Node& op) {
    const Node* twin = others.lookup(op.serial);
    if (twin == nullptr || !op.IsLike(*twin) ||
        !llvm::equal(op.operands, twin->operands, AreSame) ||
        op.successors != twin->successors)
      changed.insert(&op);
  });
}

void FindChanged(Slice& slice) {
  AddChanged(slice.before, slice.after, slice.changed);
  AddChanged(slice.after, slice.before, slice.changed);
}

}  // namespace

uint64_t Slice::Key() const {
  uint64_t key = Mix(static_cast<uint64_t>(latitude), is_function ? 1 : 0);
  for (const Program* program : {&before, &after}) {
    Fingerprint fingerprint;
    for (const auto& [variable, number] : program->inputs) {
      fingerprint.Add(variable);
      fingerprint.Add(2 * number + (inputs[number].may_be_poison ? 1 : 0));
    }
    fingerprint.Add(producers.size());
    for (const Node* op :
         llvm::concat<const Node* const>(producers, program->ops))
      fingerprint.Add(*op);
    for (const Variable& output : program->outputs) fingerprint.Add(output);
    if (program->body != nullptr) fingerprint.Add(*program->body);
    key = Mix(key, fingerprint.value());
  }
  return key;
}

void Slice::ForEachOp(llvm::function_ref<void(const Node&)> visit) const {
  for (const Node* op : producers) Walk(*op, visit);
  WalkProgram(before, visit);
  WalkProgram(after, visit);
}

const Node* Slicer::ProducerOf(const Variable& variable) const {
  const Node* op = variable.constant == nullptr
                       ? copier_.Find(variable.producer).get()
                       : nullptr;
  return op != nullptr && llvm::any_of(op->results,
                                       [&](const Variable& each) {
                                         return each.id == variable.id;
                                       })
             ? op
             : nullptr;
}

bool Slicer::IsArgument(const Variable& variable) const {
  return llvm::any_of(function_.regions, [&](const Region& region) {
    return !region.empty() &&
           llvm::any_of(region[0].arguments, [&](const Variable& each) {
             return each.id == variable.id;
           });
  });
}

void Slicer::AddInputs(Slice& slice,
                       const llvm::DenseSet<const Node*>& excluded,
                       int depth) const {
  constexpr size_t kMaxProducers = 64;
  const auto may_run_early = [&](const Node* op) {
    return op != nullptr && op->semantics != nullptr &&
           !op->semantics->needs_parent && !TouchesMemory(op) &&
           !excluded.contains(op);
  };
  std::vector<Variable> free = FreeVariables(slice.before);
  llvm::append_range(free, FreeVariables(slice.after));

  // The nearest producers are chosen first, and are then put in order.
  llvm::SmallDenseSet<const Node*, 16> chosen;
  std::vector<Variable> level = free;
  for (int distance = 0; distance < depth; ++distance) {
    for (const Variable& each : std::exchange(level, {})) {
      const Node* op = ProducerOf(each);
      if (may_run_early(op) && chosen.size() < kMaxProducers &&
          chosen.insert(op).second)
        llvm::append_range(level, UsedBy(*op));
    }
  }
  llvm::SmallDenseSet<const void*, 16> known;
  const std::function<void(const Variable&)> add =
      [&](const Variable& variable) {
        if (variable.constant != nullptr || !known.insert(variable.id).second)
          return;
        if (const Node* op = ProducerOf(variable); chosen.erase(op)) {
          for (const Variable& result : op->results) known.insert(result.id);
          llvm::for_each(UsedBy(*op), add);
          return slice.producers.push_back(op);
        }
        slice.before.inputs.emplace_back(variable, slice.inputs.size());
        slice.after.inputs.emplace_back(variable, slice.inputs.size());
        slice.inputs.push_back({variable, !IsArgument(variable)});
      };
  llvm::for_each(free, add);
}

Slice Slicer::Around(const Change& change, int depth) const {
  Slice slice;
  // These ops do not give the same values before and after.
  llvm::DenseSet<const Node*> excluded;
  const auto add_output = [&](const Variable& before, const Variable& after) {
    slice.before.outputs.push_back(before);
    slice.after.outputs.push_back(after);
  };
  llvm::SmallDenseSet<std::pair<const void*, const void*>, 8> replacements;
  for (const Use& use : change.uses) {
    const Variable& before = use.before->operands[use.operand];
    const Variable& after = use.after->operands[use.operand];
    if (replacements.insert({before.id, after.id}).second)
      add_output(before, after);
    excluded.insert(use.after);
    for (const Scope& scope : use.scopes) excluded.insert(scope.after);
  }
  for (const Site& site : change.sites) {
    slice.before.ops = site.removed;
    slice.after.ops = site.added;
    // The order of effects matters, so the ops among them run too.
    if (llvm::any_of(site.removed, TouchesMemory) ||
        llvm::any_of(site.added, TouchesMemory)) {
      slice.before.ops.clear();
      slice.after.ops.clear();
      for (const NodePtr& op : site.span_before)
        slice.before.ops.push_back(op.get());
      for (const NodePtr& op : site.span_after)
        slice.after.ops.push_back(op.get());
    }
    excluded.insert(slice.after.ops.begin(), slice.after.ops.end());
    // A result that is still there may have users that did not change.
    llvm::DenseMap<const void*, const Variable*> kept;
    for (const Node* op : site.added) {
      for (const Variable& result : op->results) kept[result.id] = &result;
    }
    for (const Node* op : site.removed) {
      for (const Variable& result : op->results) {
        if (const Variable* twin = kept.lookup(result.id))
          add_output(result, *twin);
      }
    }
  }
  // A replaced value is compared in every test.
  if (change.uses.empty()) FindChanged(slice);
  AddInputs(slice, excluded, depth);
  return slice;
}

std::optional<Slice> Slicer::OfRegions(const Region& before,
                                       const Region& after, int depth) const {
  const auto are_interchangeable = [](const Variable& a, const Variable& b) {
    return AreInterchangeable(a.type, b.type);
  };
  if (before.empty() || after.empty() ||
      !llvm::equal(before[0].arguments, after[0].arguments,
                   are_interchangeable))
    return std::nullopt;
  Slice slice;
  slice.before.body = &before;
  slice.after.body = &after;
  slice.is_function = llvm::any_of(
      function_.regions, [&](const Region& each) { return &each == &after; });
  for (const auto [old_argument, new_argument] :
       llvm::zip(before[0].arguments, after[0].arguments)) {
    slice.before.inputs.emplace_back(old_argument, slice.inputs.size());
    slice.after.inputs.emplace_back(new_argument, slice.inputs.size());
    slice.inputs.push_back({old_argument, !slice.is_function});
  }
  FindChanged(slice);
  AddInputs(slice, {}, depth);
  return slice;
}

}  // namespace canon::check
