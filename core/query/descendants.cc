#include "core/query/descendants.h"

#include "core/query/describe.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace canon {
namespace {

bool IsInferredChild(const IndexedRun& run, uint32_t child, Ref parent) {
  const auto node = run.node(child);
  for (const auto [each, reason] :
       llvm::zip(node->parents(), node->reasons())) {
    if (each == parent && reason != v1::REASON_NOT_FOLLOWED &&
        IsInferred(run, node->step(), static_cast<v1::Reason>(reason)))
      return true;
  }
  return false;
}

}  // namespace

llvm::SmallVector<OpId> OpsWithHead(const IndexedRun& run, Ref ref) {
  llvm::SmallVector<OpId> ops = run.Find(run.root().heads(), ref);
  if (const OpId own = IndexOf(ref);
      !IsNode(ref) && HeadOf(*run.op(own), own) == ref)
    ops.insert(ops.begin(), own);
  return ops;
}

Descendants DescendantsOf(const IndexedRun& run, llvm::ArrayRef<OpId> inputs) {
  Descendants found;
  llvm::SetVector<Ref> reached;
  for (const OpId input : inputs) {
    reached.insert(InputRef(input));
    found.steps.push_back(run.op(input)->erased_by());
  }
  std::vector<uint32_t> erasures;
  for (size_t next = 0; next < reached.size(); ++next) {
    const Ref ref = reached[next];
    if (IsNode(ref)) found.steps.push_back(run.node(IndexOf(ref))->step());
    for (const uint32_t child : run.Find(run.root().children(), ref)) {
      reached.insert(NodeRef(child));
      found.inferred = found.inferred || IsInferredChild(run, child, ref);
    }
    for (const OpId id : OpsWithHead(run, ref)) {
      const auto op = run.op(id);
      if (op->survives()) found.ops.push_back(id);
      erasures.push_back(op->erased_by());
    }
  }
  // If no op is left, the last step is the one that erased the last
  // replacement.
  if (found.ops.empty()) llvm::append_range(found.steps, erasures);

  SortByOutput(run, found.ops);
  llvm::erase(found.steps, 0);
  found.inferred |=
      found.ops.empty() && llvm::any_of(found.steps, [&run](uint32_t step) {
        return run.brief_step(step)->kind() == v1::STEP_KIND_PASS;
      });
  for (const uint32_t step : run.root().failed_steps()) {
    if (llvm::is_contained(found.ops, run.brief_step(step)->root()))
      found.steps.push_back(step);
  }
  llvm::sort(found.steps);
  found.steps.erase(llvm::unique(found.steps), found.steps.end());
  return found;
}

v1::OpFate FateOf(const IndexedRun& run, OpId op) {
  const llvm::SmallVector<uint32_t> fate = run.Find(run.root().fates(), op);
  return fate.empty() ? v1::OP_FATE_UNSPECIFIED
                      : static_cast<v1::OpFate>(fate[0]);
}

}  // namespace canon
