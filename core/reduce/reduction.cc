#include "core/reduce/reduction.h"

#include <algorithm>

#include "core/reduce/edits.h"

namespace canon {
namespace {

Edits EditsOf(v1::ReductionKind kind, mlir::Operation* root, Surgeon& surgeon) {
  switch (kind) {
    case v1::REDUCTION_KIND_OPS:
      return EraseOps(root, surgeon);
    case v1::REDUCTION_KIND_BODIES:
      return EraseBodies(root, surgeon);
    case v1::REDUCTION_KIND_BYPASS:
      return BypassOps(root, surgeon);
    case v1::REDUCTION_KIND_REGIONS:
      return InlineRegions(root, surgeon);
    case v1::REDUCTION_KIND_BRANCHES:
      return FollowBranches(root, surgeon);
    case v1::REDUCTION_KIND_RESULTS:
      return EraseResults(root, surgeon);
    case v1::REDUCTION_KIND_ARGUMENTS:
      return EraseArguments(root, surgeon);
    case v1::REDUCTION_KIND_ATTRIBUTES:
      return EraseAttributes(root);
    case v1::REDUCTION_KIND_WEIGHTS_TO_SPLATS:
      return WeightsToSplats(root);
    case v1::REDUCTION_KIND_WEIGHTS_TO_FILLER:
      return WeightsToFiller(root);
    case v1::REDUCTION_KIND_SYMBOLS:
      return RenameSymbols(root);
    case v1::REDUCTION_KIND_STRINGS:
      return EmptyStrings(root);
    default:
      return {};
  }
}

}  // namespace

v1::ReductionResult ApplyReduction(const v1::Reduction& reduction,
                                   mlir::ModuleOp module) {
  v1::ReductionResult result;
  Surgeon surgeon(module);
  if (reduction.kind() == v1::REDUCTION_KIND_FOCUS)
    Focus(module, reduction.first(), reduction.count(), surgeon);
  const Edits edits = EditsOf(reduction.kind(), module, surgeon);
  const int64_t end = std::min<int64_t>(
      int64_t{reduction.first()} + reduction.count(), std::ssize(edits));
  for (int64_t site = end - 1; site >= reduction.first(); --site) edits[site]();
  surgeon.Finish();
  result.set_sites(static_cast<int>(edits.size()));
  module.getBody()->walk(
      [&](mlir::Operation*) { result.set_ops(result.ops() + 1); });
  return result;
}

}  // namespace canon
