// Maps the numbers of a function's trace to those of the module's. It is
// immutable, and so thread-safe.

#ifndef CANON_CORE_PARALLEL_RENUMBERING_H_
#define CANON_CORE_PARALLEL_RENUMBERING_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/parallel/merge_traces.h"
#include "core/trace/origin_graph.h"

namespace canon {

class Renumbering {
 public:
  // `trace` must be placed. `strings` has the new index of each of its strings.
  Renumbering(const FunctionTrace& trace, std::vector<uint32_t> strings)
      : strings_(std::move(strings)), ops_(trace.outer_ops, 0) {
    Extend(ops_, trace.outer_ops + trace.inputs, trace.place);
    for (const Span& span : trace.spans) {
      Extend(ops_, span.end.ops, span.place.ops);
      Extend(steps_, span.end.steps + 1, span.place.steps + 1);
      Extend(nodes_, span.end.nodes, span.place.nodes);
    }
  }

  OpId Op(OpId id) const { return ops_[id]; }
  uint32_t Step(uint32_t number) const { return steps_[number]; }
  uint32_t Node(uint32_t index) const { return nodes_[index]; }

  void Apply(record::Op& op) const {
    op.set_name(strings_[op.name()]);
    op.set_created_by(Step(op.created_by()));
    op.set_erased_by(Step(op.erased_by()));
    if (op.head() != 0) op.set_head(Reference(op.head()));
    for (record::Place& place : *op.mutable_places()) {
      place.set_file_name(strings_[place.file_name()]);
      place.set_name(strings_[place.name()]);
    }
  }

  void Apply(record::Step& step) const {
    step.set_pass_name(strings_[step.pass_name()]);
    step.set_anchor_name(strings_[step.anchor_name()]);
    step.set_pattern_name(strings_[step.pattern_name()]);
    step.set_pattern_full_name(strings_[step.pattern_full_name()]);
    // A step on the whole function becomes a step on the whole module.
    if (step.root() != 0) step.set_root(Op(step.root()));
    for (auto* ids : {step.mutable_created(), step.mutable_modified(),
                      step.mutable_replaced(), step.mutable_erased()}) {
      for (uint32_t& id : *ids) id = Op(id);
    }
  }

  void Apply(record::Node& node) const {
    node.set_step(Step(node.step()));
    node.set_first_origin(Op(node.first_origin()));
    node.set_first_origin_step(Step(node.first_origin_step()));
    for (uint32_t& parent : *node.mutable_parents()) parent = Reference(parent);
  }

 private:
  static void Extend(std::vector<uint32_t>& numbers, size_t size,
                     uint32_t next) {
    while (numbers.size() < size) numbers.push_back(next++);
  }

  Ref Reference(Ref ref) const {
    return IsNode(ref) ? NodeRef(Node(IndexOf(ref)))
                       : InputRef(Op(IndexOf(ref)));
  }

  const std::vector<uint32_t> strings_;
  std::vector<uint32_t> ops_;
  std::vector<uint32_t> steps_ = {0};  // Step 0 means none.
  std::vector<uint32_t> nodes_;
};

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_RENUMBERING_H_
