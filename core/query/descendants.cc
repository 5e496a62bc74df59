#include "core/query/descendants.h"

#include <set>
#include <utility>

#include "core/query/describe.h"
#include "llvm/ADT/STLExtras.h"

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

Descendants FirstSteps(Descendants found, size_t count) {
  found.has_more_steps = found.steps.size() > count;
  if (found.has_more_steps) found.steps.resize(count);
  return found;
}

}  // namespace

llvm::SmallVector<OpId> OpsWithHead(const IndexedRun& run, Ref ref) {
  llvm::SmallVector<OpId> ops = run.Find(run.root().heads(), ref);
  if (const OpId own = IndexOf(ref);
      !IsNode(ref) && HeadOf(*run.op(own), own) == ref)
    ops.insert(ops.begin(), own);
  return ops;
}

Descendants DescendantsOf(const IndexedRun& run, llvm::ArrayRef<OpId> inputs,
                          size_t max_steps) {
  Descendants found;
  std::vector<uint32_t> erasures;
  std::set<uint32_t> waiting;
  const auto visit = [&](Ref ref) {
    for (const uint32_t child : run.Find(run.root().children(), ref)) {
      waiting.insert(child);
      found.inferred = found.inferred || IsInferredChild(run, child, ref);
    }
    for (const OpId id : OpsWithHead(run, ref)) {
      const auto op = run.op(id);
      if (op->survives()) found.ops.push_back(id);
      erasures.push_back(op->erased_by());
    }
  };
  for (const OpId input : inputs) visit(InputRef(input));
  // Nodes are in the order of their steps, and after their parents.
  while (!waiting.empty()) {
    const uint32_t node = waiting.extract(waiting.begin()).value();
    if (found.steps.size() <= max_steps) {
      const uint32_t step = run.node(node)->step();
      if (found.steps.empty() || found.steps.back() != step)
        found.steps.push_back(step);
    } else if (const auto rest = run.Find(run.root().shortcuts(), node);
               !rest.empty()) {
      found.inferred |= rest[0] != 0;
      llvm::append_range(found.ops, llvm::drop_begin(rest));
      continue;
    }
    visit(NodeRef(node));
  }
  // If no op is left, the last step is the one that erased the last
  // replacement. It says whether that is certain.
  if (found.ops.empty() && found.steps.size() > max_steps)
    return FirstSteps(DescendantsOf(run, inputs), max_steps);
  if (found.ops.empty()) llvm::append_range(found.steps, erasures);
  for (const OpId input : inputs)
    found.steps.push_back(run.op(input)->erased_by());

  llvm::sort(found.ops);
  found.ops.erase(llvm::unique(found.ops), found.ops.end());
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
  return FirstSteps(std::move(found), max_steps);
}

v1::OpFate FateOf(const IndexedRun& run, OpId op) {
  const llvm::SmallVector<uint32_t> fate = run.Find(run.root().fates(), op);
  return fate.empty() ? v1::OP_FATE_UNSPECIFIED
                      : static_cast<v1::OpFate>(fate[0]);
}

}  // namespace canon
