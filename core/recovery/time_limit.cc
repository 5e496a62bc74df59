#include "core/recovery/time_limit.h"

#include <algorithm>

#include "llvm/ADT/SmallPtrSet.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/Operation.h"

namespace canon {
namespace {

// Each of these amounts adds 1 to the scale. The first counts squared, because
// the patterns on loops compare each carried value with every other.
constexpr double kValuesOfOneOp = 1000;
constexpr double kNestedOps = 2000;
constexpr double kConstantElements = 1'000'000;

// With the default limits, a true hang then still leaves time to recover before
// the request's deadline.
constexpr double kMaxScale = 20;

double CountValues(mlir::Operation* op) {
  return op->getNumOperands() + op->getNumResults() + op->getNumSuccessors();
}

double CountOps(mlir::Operation* op) {
  double count = 0;
  op->walk([&](mlir::Operation*) { ++count; });
  return count;
}

double CountElements(mlir::TypeRange types) {
  double count = 0;
  for (const mlir::Type type : types) {
    const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    if (shaped && shaped.hasStaticShape()) {
      count += static_cast<double>(shaped.getNumElements());
    }
  }
  return count;
}

}  // namespace

uint32_t TimeScaleFor(mlir::Operation* op) {
  // A pattern may rebuild the ops next to its own, and a terminator's parent.
  llvm::SmallPtrSet<mlir::Operation*, 8> reach = {op};
  reach.insert(op->user_begin(), op->user_end());
  for (const mlir::Value operand : op->getOperands()) {
    if (operand && operand.getDefiningOp())
      reach.insert(operand.getDefiningOp());
  }
  if (op->hasTrait<mlir::OpTrait::IsTerminator>())
    reach.insert(op->getParentOp());

  double values = 0;
  double nested = 0;
  double elements = 0;
  for (mlir::Operation* each : reach) {
    values = std::max(values, CountValues(each));
    values = std::max<double>(
        values, each->getBlock() ? each->getBlock()->getNumArguments() : 0);
    nested += CountOps(each);
    if (each->hasTrait<mlir::OpTrait::ConstantLike>()) {
      elements += CountElements(each->getResultTypes());
    }
  }
  // A fold may expand a small constant into its result.
  if (elements > 0) elements += CountElements(op->getResultTypes());

  const double scale = 1 +
                       (values / kValuesOfOneOp) * (values / kValuesOfOneOp) +
                       nested / kNestedOps + elements / kConstantElements;
  return static_cast<uint32_t>(std::min(scale, kMaxScale));
}

// A pass that is taken for hung cannot be left out, but fails its module. So it
// gets far more time, which allows for analyses that take quadratic time.
uint32_t TimeScaleForPass(mlir::Operation* op) {
  const double size = CountOps(op) / 200;
  return static_cast<uint32_t>(std::min(5 + size + size * size, 1e6));
}

bool HasManyValues(mlir::Operation* op) {
  return CountValues(op) >= kValuesOfOneOp;
}

}  // namespace canon
