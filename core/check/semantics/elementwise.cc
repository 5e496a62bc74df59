#include "core/check/semantics/elementwise.h"

#include <array>
#include <memory>
#include <utility>

#include "core/compat/atomic_kinds.h"
#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

bool IsNumeric(const Variable& variable) {
  mlir::Type type = mlir::getElementTypeOrSelf(variable.type);
  if (const auto complex = llvm::dyn_cast<mlir::ComplexType>(type))
    type = complex.getElementType();
  const Format* format = FormatOf(type);
  return format != nullptr ? HasArithmetic(*format) : type.isIntOrIndex();
}

bool SaysFastmath(const Node& node, llvm::StringRef flag) {
  return node.Says("fastmath", flag) || node.Says("fastmathFlags", flag);
}

Shape CommonShape(Instruction& op, bool broadcasts) {
  Shape shape;
  for (const Value& operand : op.operands()) {
    // A scalar condition goes with any shape, and so does TOSA's shift.
    if (operand.rank() == 0 ||
        (broadcasts && operand.size() == 1 &&
         &operand != op.operands().data() && operand.rank() != op[0].rank()))
      continue;
    if (shape.empty())
      shape.assign(operand.shape().begin(), operand.shape().end());
    op.RequireEqual(std::ssize(shape), operand.rank());
    for (auto [common, size] : llvm::zip(shape, operand.shape())) {
      if (broadcasts && common == 1) common = size;
      if (!broadcasts || size != 1) op.RequireEqual(common, size);
    }
  }
  return shape;
}

Scalar BroadcastAt(const Value& value, Index index) {
  Shape own(value.rank());
  for (const auto [at, size, wanted] : llvm::zip(own, value.shape(), index))
    at = size == 1 ? 0 : wanted;
  return value.At(own);
}

}  // namespace

bool Lane::HasFastmath(llvm::StringRef flag) const {
  return SaysFastmath(node, flag) || SaysFastmath(node, "fast");
}

void Lane::ApplyFastmath(const Float& value) {
  if (HasFastmath("nnan")) PoisonIf(IsNan(value));
  if (HasFastmath("ninf")) PoisonIf(IsInfinite(value));
}

Term Lane::Computed(const Float& value) {
  is_computed = true;
  ApplyFastmath(value);
  return value.bits;
}

const Term& Lane::Bits(size_t operand) {
  // Any bits would be right, so none is held against the target.
  if (operands[operand].is_computed && machine.options().is_source) {
    const Format* format = FormatOf(node.operands[operand].type);
    const unsigned width = llvm::APFloat::semanticsSizeInBits(*format);
    for (unsigned low = 0; low < (*this)[operand].width(); low += width)
      PoisonIf(IsNan({format, Extract((*this)[operand], low, width)}));
  }
  return (*this)[operand];
}

Semantics Elementwise(LaneFunction function, ElementwiseTraits traits) {
  const auto execute = [function =
                            std::make_shared<LaneFunction>(std::move(function)),
                        traits](Instruction& op) {
    const Node& node = op.node();
    if (!traits.takes_any_type && !(llvm::all_of(node.operands, IsNumeric) &&
                                    llvm::all_of(node.results, IsNumeric)))
      return op.ReturnUninterpreted();
    if (traits.needs_floats && FormatOf(op.OperandType(0)) == nullptr)
      return op.ReturnUninterpreted();
    const bool rules_out_values = SaysFastmath(node, "nnan") ||
                                  SaysFastmath(node, "ninf") ||
                                  SaysFastmath(node, "fast");
    const Shape shape = CommonShape(op, traits.broadcasts);
    if (!op.ok()) return;
    // An element that nobody reads may be undefined.
    if (!traits.is_total && CountElements(shape) > kMaxEagerElements)
      op.machine().Doubt();
    std::vector<Shape> hints;
    for (const Value& operand : op.operands())
      llvm::append_range(hints, operand.hints());
    for (size_t result = 0; result < node.results.size(); ++result) {
      op.Return(
          shape,
          [=, &node, &machine = op.machine(),
           operands = Values(op.operands())](Index index) {
            llvm::SmallVector<Scalar, 3> elements;
            for (const Value& operand : operands)
              elements.push_back(BroadcastAt(operand, index));
            Lane lane = {machine, node, elements, result};
            for (const auto [number, element] : llvm::enumerate(elements)) {
              lane.PoisonIf(element.poison);
              const Format* format = FormatOf(node.operands[number].type);
              if (!rules_out_values || format == nullptr) continue;
              const unsigned width =
                  llvm::APFloat::semanticsSizeInBits(*format);
              for (unsigned low = 0; low < element.bits.width(); low += width)
                lane.ApplyFastmath({format, Extract(element.bits, low, width)});
            }
            Term bits = (*function)(lane);
            return Scalar{std::move(bits), lane.poison, lane.is_computed};
          },
          hints);
    }
  };
  return {.execute = execute,
          .is_total = traits.is_total,
          .is_inexact = traits.is_inexact};
}

Term SelectLane(Lane& lane) {
  const Scalar chosen = Select(lane[0], lane.operands[1], lane.operands[2]);
  lane.poison = lane.operands[0].poison | chosen.poison;
  lane.is_computed = chosen.is_computed;
  return chosen.bits;
}

bool MayChangeValues(const Node& node) {
  if (!node.Find("fastmath") && !node.Find("fastmathFlags")) return false;
  return llvm::any_of(
      std::array{"fast", "reassoc", "nsz", "arcp", "contract", "afn"},
      [&](const char* flag) { return SaysFastmath(node, flag); });
}

Scalar Combine(llvm::StringRef kind, const Format* format, const Scalar& a,
               const Scalar& b) {
  if (kind == "assign") return b;
  const auto bits = [&]() -> Term {
    const bool is_max = kind.starts_with("max");
    if (format != nullptr) {
      const Float x = {format, a.bits};
      const Float y = {format, b.bits};
      if (kind.starts_with("add")) return (x + y).bits;
      if (kind.starts_with("mul")) return (x * y).bits;
      if (kind.ends_with("numf"))
        return (is_max ? MaximumNumber(x, y) : MinimumNumber(x, y)).bits;
      return (is_max ? Maximum(x, y) : Minimum(x, y)).bits;
    }
    if (kind.starts_with("add")) return a.bits + b.bits;
    if (kind.starts_with("mul")) return a.bits * b.bits;
    if (kind.starts_with("and")) return a.bits & b.bits;
    if (kind.starts_with("or")) return a.bits | b.bits;
    if (kind.starts_with("xor")) return a.bits ^ b.bits;
    const Sign sign =
        kind.drop_front(3).starts_with("u") ? Sign::kUnsigned : Sign::kSigned;
    return is_max ? Max(a.bits, b.bits, sign) : Min(a.bits, b.bits, sign);
  };
  return {bits(), a.poison | b.poison, format != nullptr};
}

llvm::StringRef CombiningKind(const Node& node) {
  for (const llvm::StringRef kind :
       {"add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf",
        "and", "or", "xor", "maximumf", "minimumf"}) {
    if (node.Says("kind", kind)) return kind;
  }
  return "add";  // It is the default.
}

llvm::StringRef AtomicKind(int64_t number) { return kAtomicKinds[number]; }

}  // namespace canon::check
