// The ops that build vectors and move their lanes about.

#include <optional>
#include <utility>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/slices.h"

namespace canon::check {
namespace {

// Returns nullopt where the result is poison.
std::optional<Shape> PositionOf(Instruction& op, Index shape,
                                llvm::ArrayRef<Value> dynamic) {
  Shape position = op.IntsAttr("static_position");
  if (!op.node().Find("static_position"))
    position = {mlir::ShapedType::kDynamic};
  for (const auto [at, size] : llvm::zip(position, shape)) {
    if (mlir::ShapedType::isDynamic(at)) {
      const Scalar index = dynamic.consume_front().scalar();
      const Term wide = Resize(index.bits, 64, Sign::kUnsigned);
      if (op.machine().Decide({index.poison | ~Less(wide, Term::Of(64, size),
                                                    Sign::kUnsigned)}))
        return std::nullopt;
      at = op.Int(Scalar{wide});
    }
    if (at < 0 || at >= size) return std::nullopt;
  }
  return position;
}

void ExtractAt(Instruction& op) {
  const std::optional<Shape> position =
      PositionOf(op, op[0].shape(), op.From(1));
  if (!position) return op.ReturnPoison();
  op.Return(op.ResultShape(), [position, source = op[0]](Index index) {
    Shape whole = *position;
    whole.append(index.begin(), index.end());
    whole.resize(source.rank());
    return source.At(whole);
  });
}

// Returns `dest` with `source` in its last dimensions, from `offsets` on.
void ReturnInserted(Instruction& op, const Value& source, const Value& dest,
                    Shape offsets) {
  offsets.resize(dest.rank());
  Shape sizes(dest.rank() - std::min(source.rank(), dest.rank()), 1);
  llvm::append_range(sizes, source.shape());
  const Slicing slice = {offsets, sizes, Shape(offsets.size(), 1)};
  op.Return(
      Shape(dest.shape()),
      [=](Index index) {
        const std::optional<Shape> inside = slice.FromWhole(index);
        return inside ? source.At(Index(*inside).take_back(source.rank()))
                      : dest.At(index);
      },
      offsets);
}

Semantics InsertAt(size_t source, size_t dest) {
  return {.execute =
              [=](Instruction& op) {
                const std::optional<Shape> position =
                    PositionOf(op, op[dest].shape(), op.From(2));
                position ? ReturnInserted(op, op[source], op[dest], *position)
                         : op.ReturnPoison();
              },
          .is_total = true};
}

void ReturnWindow(Instruction& op, Shape offsets) {
  offsets.resize(op[0].rank());
  const Shape shape = op.ResultShape();
  const Slicing slice = {offsets, shape, Shape(offsets.size(), 1)};
  op.Return(shape, [slice, source = op[0]](Index index) {
    return source.At(slice.ToWhole(index));
  });
}

void Broadcast(Instruction& op) {
  op.Return(op.ResultShape(), [source = op[0]](Index index) {
    Shape own(index.take_back(source.rank()));
    for (const auto [at, size] : llvm::zip(own, source.shape()))
      at = size == 1 ? 0 : at;
    return source.At(own);
  });
}

void Shuffle(Instruction& op) {
  const Shape mask = op.IntsAttr("mask");
  op.Return(op.ResultShape(), [mask, a = op[0], b = op[1],
                               width = WidthOf(op.ResultType())](Index index) {
    Shape from(index);
    from[0] = mask[index[0] % std::ssize(mask)];
    const int64_t first = a.rank() == 0 ? 1 : a.shape()[0];
    if (from[0] < 0) return Scalar::Poison(width);
    if (from[0] < first) return a.At(from);
    from[0] -= first;
    return b.At(from);
  });
}

// The lanes of the last dimension make one number, with the first lowest.
void Bitcast(Instruction& op) {
  const unsigned from = WidthOf(op.OperandType(0));
  const unsigned to = WidthOf(op.ResultType());
  const Format* format =
      op.machine().options().is_source ? FormatOf(op.OperandType(0)) : nullptr;
  op.Return(op.ResultShape(), [=, source = op[0]](Index index) {
    const int64_t low = index.empty() ? 0 : index.back() * to;
    Shape own(index);
    std::optional<Scalar> all;
    for (int64_t lane = low / from; lane * from < low + to; ++lane) {
      if (!own.empty()) own.back() = lane;
      Scalar part = source.At(own);
      if (part.is_computed && format != nullptr)
        part.poison = part.poison | IsNan({format, part.bits});
      all =
          all ? Scalar{Concat(part.bits, all->bits), part.poison | all->poison}
              : part;
    }
    return all ? Scalar{Extract(all->bits, low % from, to), all->poison}
               : Scalar();
  });
}

void ReturnMask(Instruction& op, const Values& bounds) {
  op.Return(op.ResultShape(), [bounds](Index index) {
    Scalar is_set = {Term(true)};
    for (const auto [dim, bound] : llvm::enumerate(bounds)) {
      const Term at = Term::Of(64, index.empty() ? 0 : index[dim]);
      is_set = {is_set.bits & Less(at, bound.scalar().bits, Sign::kSigned),
                is_set.poison | bound.scalar().poison};
    }
    return is_set;
  });
}

// By default the lowering takes it that a bound fits 32 bits.
void CreateMask(Instruction& op) {
  Values bounds;
  for (const auto [value, operand] :
       llvm::zip(op.operands(), op.node().operands)) {
    Scalar bound = value.scalar();
    if (op.machine().options().is_source && operand.constant == nullptr)
      bound.poison = bound.poison | ~Fits(bound.bits, 32, Sign::kSigned);
    bounds.emplace_back(std::move(bound));
  }
  ReturnMask(op, bounds);
}

void ConstantMask(Instruction& op) {
  const auto scalable =
      llvm::cast<mlir::VectorType>(op.ResultType()).getScalableDims();
  Values bounds;
  for (const auto [dim, size] : llvm::enumerate(op.IntsAttr("mask_dim_sizes")))
    bounds.push_back(Value::OfIndex(dim < scalable.size() && scalable[dim]
                                        ? size * op.machine().inputs().vscale()
                                        : size));
  ReturnMask(op, bounds);
}

void Interleave(Instruction& op) {
  op.Return(op.ResultShape(), [halves = Values(op.operands())](Index index) {
    Shape own(index);
    own.back() /= 2;
    return halves[index.back() % 2].At(own);
  });
}

void Deinterleave(Instruction& op) {
  for (const int64_t half : {0, 1}) {
    op.Return(op.ResultShape(), [half, source = op[0]](Index index) {
      Shape own(index);
      own.back() = 2 * own.back() + half;
      return source.At(own);
    });
  }
}

// Returns where a scalable insert or extract has its part. A scalable part's
// place grows with it.
int64_t ScalablePosition(Instruction& op, mlir::Type part, const Value& whole) {
  const auto type = llvm::cast<mlir::VectorType>(part);
  const int64_t scale = type.isScalable() ? op.machine().inputs().vscale() : 1;
  op.RequireInside((op.IntAttr("pos") + type.getDimSize(0)) * scale - 1,
                   whole.size());
  return op.IntAttr("pos") * scale;
}

}  // namespace

void DefineVector(SemanticsTable& table) {
  const auto define = [&](llvm::StringRef name,
                          std::function<void(Instruction&)> execute) {
    table[name] = {.execute = std::move(execute), .is_total = true};
  };
  define("vector.extract", ExtractAt);
  define("llvm.extractelement", ExtractAt);
  table["vector.insert"] = InsertAt(0, 1);
  table["llvm.insertelement"] = InsertAt(1, 0);
  define("vector.broadcast", Broadcast);
  define("vector.splat", Broadcast);
  define("vector.shuffle", Shuffle);
  define("llvm.shufflevector", Shuffle);
  define("vector.bitcast", Bitcast);
  define("vector.interleave", Interleave);
  define("vector.deinterleave", Deinterleave);
  define("vector.constant_mask", ConstantMask);
  define("vector.create_mask", CreateMask);
  define("vector.shape_cast",
         [](Instruction& op) { ReturnReshaped(op, op[0], op.ResultShape()); });
  define("vector.transpose", [](Instruction& op) {
    ReturnTransposed(op, op[0], op.IntsAttr("permutation"));
  });
  define("vector.extract_strided_slice",
         [](Instruction& op) { ReturnWindow(op, op.IntsAttr("offsets")); });
  define("vector.insert_strided_slice", [](Instruction& op) {
    ReturnInserted(op, op[0], op[1], op.IntsAttr("offsets"));
  });
  define("vector.scalable.extract", [](Instruction& op) {
    ReturnWindow(op, {ScalablePosition(op, op.ResultType(), op[0])});
  });
  define("vector.scalable.insert", [](Instruction& op) {
    ReturnInserted(op, op[0], op[1],
                   {ScalablePosition(op, op.OperandType(0), op[1])});
  });
  define("vector.step", [](Instruction& op) {
    op.Return(op.ResultShape(),
              [width = WidthOf(op.ResultType())](Index index) {
                return Scalar{Term::Of(width, index[0])};
              });
  });
  define("vector.to_elements", [](Instruction& op) {
    ForEachIndex(op[0].shape(), [&](Index index) {
      op.Return(Value(op[0].At(index)));
      return true;
    });
  });
  define("vector.vscale", [](Instruction& op) {
    if (op.machine().inputs().is_symbolic()) op.GiveUp();
    op.Return(Value::OfIndex(op.machine().inputs().vscale()));
  });
  table["vector.print"] = {.execute =
                               [](Instruction& op) {
                                 op.machine().Emit(op.node(),
                                                   op.node().operands);
                               },
                           .effect = Effect::kWrites};
}

}  // namespace canon::check
