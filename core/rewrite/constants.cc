#include "core/rewrite/constants.h"

#include "core/compat/constant_locations.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FoldInterfaces.h"

namespace canon {
namespace {

// Returns whether constants nested in `region` may not be hoisted out of it.
bool KeepsItsConstants(mlir::Region* region) {
  mlir::Operation* owner = region->getParentOp();
  if (owner->mightHaveTrait<mlir::OpTrait::IsIsolatedFromAbove>() ||
      owner->getBlock() == nullptr) {
    return true;
  }
  const auto* folding =
      llvm::dyn_cast<mlir::DialectFoldInterface>(owner->getDialect());
  return folding != nullptr && folding->shouldMaterializeInto(region);
}

}  // namespace

bool ConstantUnifier::Visit(mlir::Operation* op) {
  mlir::Attribute value;
  if (!mlir::matchPattern(op, mlir::m_Constant(&value))) return false;

  mlir::Region* home = op->getParentRegion();
  while (!KeepsItsConstants(home)) home = home->getParentRegion();

  const Key key = {home, op->getDialect(), value, op->getResult(0).getType()};
  if (mlir::Operation* replacement = first_of_value_.lookup(key)) {
    return Merge(op, replacement);
  }
  // A constant whose hoist was skipped may not dominate its duplicates.
  if (Hoist(op, home->front())) {
    first_of_value_[key] = op;
    gathered_.insert(op);
  }
  return false;
}

bool ConstantUnifier::Merge(mlir::Operation* duplicate,
                            mlir::Operation* replacement) {
  return stepper_.MakeAttempt(StepKind::kConstantMerge, duplicate, [&] {
    stepper_.rewriter().replaceOp(duplicate, replacement->getResults());
    EraseLocation(replacement);
    return true;
  });
}

bool ConstantUnifier::Hoist(mlir::Operation* op, mlir::Block& entry) {
  const bool in_entry = op->getBlock() == &entry;
  if (in_entry &&
      (op == &entry.front() || gathered_.contains(op->getPrevNode()))) {
    return true;
  }
  return stepper_.MakeAttempt(StepKind::kConstantHoist, op, [&] {
    stepper_.rewriter().moveOpBefore(op, &entry, entry.begin());
    if (!in_entry || kEveryHoistErasesLocation) EraseLocation(op);
    return true;
  });
}

void ConstantUnifier::EraseLocation(mlir::Operation* op) const {
  if (locations_ == LocationPolicy::kUpstream) {
    op->setLoc(mlir::UnknownLoc::get(op->getContext()));
  }
}

}  // namespace canon
