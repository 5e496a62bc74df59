#include "core/trace/origin_graph.h"

#include <algorithm>
#include <utility>

#include "core/trace/record_access.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {
namespace {

// A bounded walk may pass this many nodes for each origin that it may return.
constexpr size_t kNodesPerOrigin = 16;

bool IsDead(const record::Run& run, Ref ref) {
  return IsNode(ref) ? run.nodes(IndexOf(ref)).dead()
                     : run.ops(IndexOf(ref)).dead_from_start();
}

bool IsSeveral(const RunReader& run, Ref ref) {
  return IsNode(ref) && run.node(IndexOf(ref))->several();
}

// A path to an origin is described by its weightiest edge, and among equals by
// the earliest. So a constant that was merged and then hoisted counts as
// merged.
int Weight(v1::Reason reason) {
  if (reason == v1::REASON_NOT_FOLLOWED) return 3;
  if (Joins(reason)) return 2;
  return reason == v1::REASON_KEPT ? 0 : 1;
}

}  // namespace

Origin FirstOrigin(const RunReader& run, Ref ref) {
  if (!IsNode(ref)) return {.op = static_cast<OpId>(IndexOf(ref))};
  const auto node = run.node(IndexOf(ref));
  return {node->first_origin(), node->first_origin_step(),
          node->first_origin_reason(),
          // Runs of an earlier release lack the field.
          node->first_origin_inferred() ||
              IsInferred(run, node->first_origin_step(),
                         node->first_origin_reason())};
}

bool IsInferred(v1::Reason reason, bool is_pass) {
  if (reason == v1::REASON_MERGED || reason == v1::REASON_REPLACED)
    return is_pass;
  return reason == v1::REASON_SAME_LOCATION ||
         reason == v1::REASON_NOT_FOLLOWED;
}

bool IsInferred(const RunReader& run, uint32_t step, v1::Reason reason) {
  // The step is read only if it matters.
  return IsInferred(reason, /*is_pass=*/false) ||
         (IsInferred(reason, /*is_pass=*/true) &&
          run.brief_step(step)->kind() == v1::STEP_KIND_PASS);
}

bool Joins(v1::Reason reason) {
  return reason != v1::REASON_KEPT && reason != v1::REASON_HOISTED &&
         reason != v1::REASON_MODIFIED;
}

Ref AddNode(record::Run& run, uint32_t step, llvm::ArrayRef<Edge> edges) {
  const bool dead = llvm::all_of(
      edges, [&](const Edge& edge) { return IsDead(run, edge.parent); });
  const RecordReader reader(run);
  record::Node& node = *run.add_nodes();
  node.set_step(step);
  node.set_dead(dead);
  for (const Edge& edge : edges) {
    if (!dead && IsDead(run, edge.parent)) continue;
    Origin first = FirstOrigin(reader, edge.parent);
    if (node.parents().empty()) {
      node.set_first_origin_inferred(first.inferred ||
                                     IsInferred(reader, step, edge.reason));
      if (first.step == 0 || Weight(edge.reason) > Weight(first.reason)) {
        first = {first.op, step, edge.reason};
      }
      node.set_first_origin(first.op);
      node.set_first_origin_step(first.step);
      node.set_first_origin_reason(first.reason);
    }
    if (first.op != node.first_origin() || IsSeveral(reader, edge.parent)) {
      node.set_several(true);
    }
    node.add_parents(edge.parent);
    node.add_reasons(edge.reason);
  }
  return NodeRef(run.nodes_size() - 1);
}

OpId FirstOriginOf(const RunReader& run, OpId op) {
  return FirstOrigin(run, HeadOf(*run.op(op), op)).op;
}

bool HasSeveralOrigins(const RunReader& run, OpId op) {
  return IsSeveral(run, HeadOf(*run.op(op), op));
}

Origins OriginsOf(const RunReader& run, OpId op, size_t limit) {
  const Ref head = HeadOf(*run.op(op), op);
  Origins origins;
  origins.list.push_back(FirstOrigin(run, head));
  if (!IsNode(head)) return origins;

  // The walk is breadth first, so that a limit keeps the nearest origins.
  std::vector<std::pair<Ref, Origin>> queue = {{head, {}}};
  llvm::SmallDenseSet<Ref, 16> seen = {head, InputRef(origins.list[0].op)};
  for (size_t next = 0; next < queue.size() && !origins.truncated; ++next) {
    const auto [ref, path] = queue[next];
    const auto pinned = run.node(IndexOf(ref));
    const record::Node& node = *pinned;
    origins.steps.push_back(node.step());
    for (int i = 0; i < node.parents_size() && !origins.truncated; ++i) {
      const Ref parent = node.parents(i);
      if (!seen.insert(parent).second) continue;
      Origin origin = path;
      if (Weight(node.reasons(i)) >= Weight(path.reason)) {
        origin = {.step = node.step(), .reason = node.reasons(i)};
      }
      origin.inferred =
          path.inferred || IsInferred(run, node.step(), node.reasons(i));
      if (IsNode(parent) ? queue.size() / kNodesPerOrigin >= limit
                         : origins.list.size() >= limit) {
        origins.truncated = true;
      } else if (IsNode(parent)) {
        queue.emplace_back(parent, origin);
      } else {
        origin.op = IndexOf(parent);
        origins.list.push_back(origin);
      }
    }
  }
  origins.truncated &= IsSeveral(run, head);
  std::ranges::sort(origins.list.begin() + 1, origins.list.end(), {},
                    &Origin::op);
  llvm::sort(origins.steps);
  origins.steps.erase(llvm::unique(origins.steps), origins.steps.end());
  return origins;
}

}  // namespace canon
