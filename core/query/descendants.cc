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
  for (int step = 1; step <= run.steps_size(); ++step) {
    if (StepAt(run, step).failed()) failures_.push_back(step);
  }
  // Children come after their parents, so one pass backwards reaches them all.
  for (int node = run.nodes_size() - 1; node >= 0; --node) {
    const bool represented = represented_.contains(NodeRef(node));
    const record::Node& entry = run.nodes(node);
    for (const auto [parent, number] :
         llvm::zip(entry.parents(), entry.reasons())) {
      const auto reason = static_cast<v1::Reason>(number);
      // Such an op merely lies inside the parent.
      if (reason == v1::REASON_NOT_FOLLOWED) continue;
      if (IsInferred(run, entry.step(), reason))
        inferred_.insert({NodeRef(node), parent});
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
    for (const Ref child : children_.lookup(ref)) {
      reached.insert(child);
      found.inferred |= inferred_.contains({child, ref});
    }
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
  found.inferred |=
      found.ops.empty() && llvm::any_of(found.steps, [this](uint32_t step) {
        return StepAt(run_, step).kind() == v1::STEP_KIND_PASS;
      });
  for (const uint32_t step : failures_) {
    if (llvm::is_contained(found.ops, StepAt(run_, step).root()))
      found.steps.push_back(step);
  }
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
