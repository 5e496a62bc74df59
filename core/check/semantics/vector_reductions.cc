// The vector ops that combine lanes.

#include <optional>

#include "core/check/semantics/affine.h"
#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "core/check/semantics/slices.h"

namespace canon::check {
namespace {

// Folds the lanes that the op's mask leaves on. Any order would be right.
class Reducer {
 public:
  explicit Reducer(Instruction& op)
      : machine_(op.machine()),
        kind_(CombiningKind(op.node())),
        format_(FormatOf(op.ResultType())),
        width_(WidthOf(op.ResultType())),
        mask_(op.mask() != nullptr ? std::optional(*op.mask()) : std::nullopt) {
  }

  void Add(std::optional<Scalar>& total, Index point,
           llvm::function_ref<Scalar()> lane) const {
    if (mask_ && !machine_.Decide(mask_->At(point))) return;
    const Scalar next = lane();
    if (machine_.ok())
      total = total ? Combine(kind_, format_, *total, next) : next;
  }

  // Folds into `initial` the points of `space` that equal `index` in `kept`.
  Scalar Reduce(std::optional<Scalar> initial, Index space, Index kept,
                Index index, llvm::function_ref<Scalar(Index)> lane) const {
    Shape counts(space);
    for (const int64_t dim : kept) counts[dim] = 1;
    Repeat(machine_, counts, [&](Index offset) {
      Shape point(offset);
      for (const auto [dim, at] : llvm::zip(kept, index)) point[dim] = at;
      Add(initial, point, [&] { return lane(point); });
    });
    return initial ? *std::move(initial) : Scalar{Neutral()};
  }

  Scalar Multiply(const Scalar& a, const Scalar& b) const {
    return Combine("mul", format_, a, b);
  }

 private:
  // This is the result if no lane is on.
  Term Neutral() const {
    if (format_ != nullptr) {
      // The lowerings of the float extrema do not agree on one.
      if (kind_ != "add" && kind_ != "mul") machine_.GiveUp();
      return Float::Of(*format_, kind_ == "mul" ? 1 : 0).bits;
    }
    const Term most = Term::Largest(width_, Sign::kSigned);
    if (kind_.ends_with("si")) return kind_ == "minsi" ? most : ~most;
    if (kind_ == "and" || kind_ == "minui") return Term::Of(width_, -1);
    return Term::Of(width_, kind_ == "mul" ? 1 : 0);
  }

  Machine& machine_;
  llvm::StringRef kind_;
  const Format* format_;
  unsigned width_;
  std::optional<Value> mask_;
};

Shape DimensionsBut(int64_t rank, Index others) {
  Shape dims;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!llvm::is_contained(others, dim)) dims.push_back(dim);
  }
  return dims;
}

void Reduce(Instruction& op, const Shape& kept) {
  op.Return(op.ResultShape(), [kept, reducer = Reducer(op),
                               operands = Values(op.operands())](Index index) {
    return reducer.Reduce(operands.size() > 1
                              ? std::optional(operands[1].At(index))
                              : std::nullopt,
                          operands[0].shape(), kept, index,
                          [&](Index point) { return operands[0].At(point); });
  });
}

void OuterProduct(Instruction& op) {
  op.Return(op.ResultShape(), [reducer = Reducer(op),
                               operands = Values(op.operands()),
                               width = WidthOf(op.ResultType())](Index index) {
    std::optional<Scalar> total = operands.size() > 2
                                      ? std::optional(operands[2].At(index))
                                      : std::nullopt;
    reducer.Add(total, index, [&] {
      return reducer.Multiply(operands[0].At(index[0]),
                              operands[1].At(index.drop_front()));
    });
    return total.value_or(Scalar::Poison(width));
  });
}

Scalar Promote(Scalar element, mlir::Type from, mlir::Type to) {
  const Format* format = FormatOf(from);
  element.bits = format == nullptr
                     ? Resize(element.bits, WidthOf(to), Sign::kSigned)
                 : format == FormatOf(to)
                     ? element.bits
                     : Convert({format, element.bits}, *FormatOf(to)).bits;
  return element;
}

void Contract(Instruction& op) {
  const auto maps = llvm::to_vector(
      llvm::cast<mlir::ArrayAttr>(op.node().Find("indexing_maps"))
          .getAsValueRange<mlir::AffineMapAttr>());
  if ((FormatOf(op.OperandType(0)) == nullptr) !=
      (FormatOf(op.ResultType()) == nullptr))
    return op.ReturnUninterpreted();
  Shape space(maps[0].getNumDims(), 1);
  for (const auto [map, operand] : llvm::zip(maps, op.operands())) {
    for (const auto [number, size] : llvm::enumerate(operand.shape()))
      space[map.getDimPosition(number)] = size;
  }
  Shape kept;
  for (unsigned number = 0; number < maps[2].getNumResults(); ++number)
    kept.push_back(maps[2].getDimPosition(number));
  op.Return(op.ResultShape(), [=, &machine = op.machine(), &node = op.node(),
                               reducer = Reducer(op),
                               operands = Values(op.operands())](Index index) {
    return reducer.Reduce(
        operands[2].At(index), space, kept, index, [&](Index point) {
          const auto factor = [&](size_t side) {
            return Promote(operands[side].At(Apply(machine, maps[side], point)),
                           node.operands[side].type, node.results[0].type);
          };
          return reducer.Multiply(factor(0), factor(1));
        });
  });
}

void Scan(Instruction& op) {
  const int64_t axis = op.IntAttr("reduction_dim");
  const Shape kept = DimensionsBut(op[0].rank(), axis);
  const bool is_inclusive = op.IntAttr("inclusive") != 0;
  const auto at = [=, reducer = Reducer(op), source = op[0], initial = op[1]](
                      Index others, int64_t place) {
    Shape space(source.shape());
    space[axis] = is_inclusive ? place + 1 : place;
    return reducer.Reduce(
        is_inclusive ? std::nullopt : std::optional(initial.At(others)), space,
        kept, others, [&](Index point) { return source.At(point); });
  };
  op.Return(op.ResultShape(),
            [=](Index index) { return at(Pick(index, kept), index[axis]); });
  op.Return(op.ResultShape(), [at, last = op[0].shape()[axis] - 1](
                                  Index index) { return at(index, last); });
}

}  // namespace

void DefineVectorReductions(SemanticsTable& table) {
  const auto define = [&](llvm::StringRef name, void (*execute)(Instruction&)) {
    table[name] = {.execute = execute, .is_total = true, .is_inexact = true};
  };
  define("vector.reduction", [](Instruction& op) { Reduce(op, {}); });
  define("vector.multi_reduction", [](Instruction& op) {
    Reduce(op, DimensionsBut(op[0].rank(), op.IntsAttr("reduction_dims")));
  });
  define("vector.outerproduct", OuterProduct);
  define("vector.contract", Contract);
  define("vector.scan", Scan);
}

}  // namespace canon::check
