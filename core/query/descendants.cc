#include "core/query/descendants.h"

#include "core/query/describe.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace canon {

Descendants::Descendants(const record::Run& run) : run_(run) {
  for (const OpId op : FindOps(
           run, [](OpId, const record::Op& op) { return op.name() != 0; })) {
    ops_with_head_[HeadOf(run, op)].push_back(op);
    if (OpAt(run, op).survives()) represented_.insert(HeadOf(run, op));
  }
  // Children come after their parents, so one pass backwards reaches them all.
  for (int node = run.nodes_size() - 1; node >= 0; --node) {
    const bool represented = represented_.contains(NodeRef(node));
    for (const Ref parent : run.nodes(node).parents()) {
      children_[parent].push_back(NodeRef(node));
      if (represented) represented_.insert(parent);
    }
  }
}

Descendants::Found Descendants::Of(llvm::ArrayRef<OpId> inputs) const {
  Found found;
  llvm::SetVector<Ref> reached;
  for (const OpId input : inputs) {
    reached.insert(InputRef(input));
    found.steps.push_back(OpAt(run_, input).erased_by());
  }
  std::vector<uint32_t> erasures;
  for (size_t next = 0; next < reached.size(); ++next) {
    const Ref ref = reached[next];
    if (IsNode(ref)) found.steps.push_back(run_.nodes(IndexOf(ref)).step());
    reached.insert_range(children_.lookup(ref));
    for (const OpId op : ops_with_head_.lookup(ref)) {
      if (OpAt(run_, op).survives()) found.ops.push_back(op);
      erasures.push_back(OpAt(run_, op).erased_by());
    }
  }
  // If no op is left, the last step is the one that erased the last
  // replacement.
  if (found.ops.empty()) llvm::append_range(found.steps, erasures);

  SortByOutput(run_, found.ops);
  llvm::erase(found.steps, 0);
  llvm::sort(found.steps);
  found.steps.erase(llvm::unique(found.steps), found.steps.end());
  return found;
}

v1::OpFate Descendants::FateOf(OpId input) const {
  const record::Op& op = OpAt(run_, input);
  if (!op.is_input()) return v1::OP_FATE_UNSPECIFIED;
  if (represented_.contains(InputRef(input))) {
    return op.survives() ? v1::OP_FATE_KEPT : v1::OP_FATE_ABSORBED;
  }
  return op.dead_from_start() ? v1::OP_FATE_DEAD : v1::OP_FATE_ERASED;
}

}  // namespace canon
