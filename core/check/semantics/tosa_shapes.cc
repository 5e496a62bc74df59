// TOSA's ops that move elements, its reductions, and its ops on shapes.

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "core/check/semantics/slices.h"
#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

void Reshape(Instruction& op) {
  Shape shape = op.IntsIn(op[1]);
  if (auto* inferred = llvm::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    if (op.RequireShape(shape) && op.RequirePositive(CountElements(shape)))
      *inferred = std::max<int64_t>(op[0].size() / CountElements(shape), 1);
  }
  ReturnReshaped(op, op[0], shape);
}

void Slice(Instruction& op) {
  Slicing slice = {op.IntsIn(op[1]), op.IntsIn(op[2]), Shape(op[0].rank(), 1)};
  op.RequireEqual({std::ssize(slice.offsets), std::ssize(slice.sizes)},
                  {op[0].rank(), op[0].rank()});
  for (const auto [start, size, extent] :
       llvm::zip(slice.offsets, slice.sizes, op[0].shape())) {
    if (size == -1) size = extent - start;
    op.RequireInside(start, extent);
    op.RequireInside(start + size - 1, extent);
  }
  op.Return(slice.sizes, [slice, source = op[0]](Index index) {
    return source.At(slice.ToWhole(index));
  });
}

void Tile(Instruction& op) {
  Shape shape = op.IntsIn(op[1]);
  if (!op.RequireEqual(std::ssize(shape), op[0].rank()) ||
      !op.RequireShape(shape))
    return;
  for (const auto [size, own] : llvm::zip(shape, op[0].shape())) size *= own;
  op.Return(shape, [source = op[0]](Index index) {
    Shape own(index);
    for (const auto [at, size] : llvm::zip(own, source.shape())) at %= size;
    return source.At(own);
  });
}

void PadWithConstant(Instruction& op) {
  const Shape padding = op.IntsIn(op[1]);
  if (!op.RequireEqual(std::ssize(padding), 2 * op[0].rank()) ||
      !op.RequireEqual(op[2].size(), 1))
    return;
  Shape shape(op[0].shape());
  Shape low;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    op.RequireShape(Index(padding).slice(2 * dim, 2));
    size += low.emplace_back(padding[2 * dim]) + padding[2 * dim + 1];
  }
  ReturnPadded(op, shape, low, [filler = op[2].At(Shape(op[2].rank()))](Index) {
    return filler;
  });
}

void ReverseAxis(Instruction& op) {
  const int64_t axis = op.IntAttr("axis");
  if (op[0].rank() == 0) return op.Return(op[0]);
  if (!op.RequireInside(axis, op[0].rank())) return;
  op.Return(Shape(op[0].shape()), [axis, source = op[0]](Index index) {
    Shape own(index);
    own[axis] = source.shape()[axis] - 1 - own[axis];
    return source.At(own);
  });
}

Semantics ReduceAxis(llvm::StringRef kind) {
  return {
      .execute =
          [kind](Instruction& op) {
            const mlir::Type type = mlir::getElementTypeOrSelf(op.ResultType());
            if (!type.isFloat() && !type.isSignlessInteger())
              return op.ReturnUninterpreted();
            if (op[0].rank() == 0) return op.Return(op[0]);
            const int64_t axis = op.IntAttr("axis");
            if (!op.RequireInside(axis, op[0].rank()) ||
                !op.RequirePositive(op[0].shape()[axis]))
              return;
            const llvm::StringRef own = !op.node().Says("nan_mode", "IGNORE")
                                            ? kind
                                        : kind == "max" ? "maxnumf"
                                                        : "minnumf";
            Shape shape(op[0].shape());
            shape[axis] = 1;
            op.Return(shape, [=, &machine = op.machine(),
                              source = op[0]](Index index) {
              Shape point(index);
              Scalar total = source.At(point);
              Repeat(machine, source.shape()[axis] - 1, [&](Index step) {
                point[axis] = step[0] + 1;
                total = Combine(own, FormatOf(type), total, source.At(point));
              });
              return total;
            });
          },
      .is_inexact = kind == "add" || kind == "mul"};
}

Semantics OnShapes(int64_t (*apply)(Instruction&, int64_t, int64_t)) {
  return {.execute = [apply](Instruction& op) {
    Shape numbers = op.IntsIn(op[0]);
    for (const auto [a, b] :
         llvm::zip(numbers, op.IntsIn(op.operands().back()))) {
      if (op.RequireShape({a}) && op.RequireShape({b})) a = apply(op, a, b);
    }
    op.Return({std::ssize(numbers)}, [numbers](Index index) {
      return Value::OfIndex(numbers[index[0]]).scalar();
    });
  }};
}

}  // namespace

void DefineTosaShapes(SemanticsTable& table) {
  table["tosa.reshape"] = {.execute = Reshape};
  table["tosa.slice"] = {.execute = Slice};
  table["tosa.tile"] = {.execute = Tile};
  table["tosa.pad"] = {.execute = PadWithConstant};
  table["tosa.reverse"] = {.execute = ReverseAxis};
  table["tosa.transpose"] = {.execute = [](Instruction& op) {
    ReturnTransposed(op, op[0], op.IntsAttr("perms"));
  }};
  Define(table, {"tosa.concat", "tosa.concat_shape"},
         {.execute = [](Instruction& op) {
           ReturnConcatenated(op, op.IntAttr("axis"));
         }});
  table["tosa.dim"] = {.execute = [](Instruction& op) {
    const int64_t axis = op.IntAttr("axis");
    if (op.RequireInside(axis, op[0].rank()))
      op.Return({1}, [&](Index) {
        return Value::OfIndex(op[0].shape()[axis]).scalar();
      });
  }};
  table["tosa.reduce_sum"] = ReduceAxis("add");
  table["tosa.reduce_product"] = ReduceAxis("mul");
  table["tosa.reduce_max"] = ReduceAxis("max");
  table["tosa.reduce_min"] = ReduceAxis("min");
  table["tosa.reduce_all"] = ReduceAxis("and");
  table["tosa.reduce_any"] = ReduceAxis("or");

  table["tosa.add_shape"] =
      OnShapes([](Instruction&, int64_t a, int64_t b) { return a + b; });
  table["tosa.sub_shape"] =
      OnShapes([](Instruction&, int64_t a, int64_t b) { return a - b; });
  table["tosa.mul_shape"] =
      OnShapes([](Instruction&, int64_t a, int64_t b) { return a * b; });
  table["tosa.max_shape"] = OnShapes(
      [](Instruction&, int64_t a, int64_t b) { return std::max(a, b); });
  table["tosa.min_shape"] = OnShapes(
      [](Instruction&, int64_t a, int64_t b) { return std::min(a, b); });
  table["tosa.mod_shape"] = OnShapes([](Instruction& op, int64_t a, int64_t b) {
    return op.RequirePositive(b) ? a % b : 0;
  });
  table["tosa.div_floor_shape"] =
      OnShapes([](Instruction& op, int64_t a, int64_t b) {
        return op.RequirePositive(b) ? a / b : 0;
      });
  table["tosa.div_ceil_shape"] =
      OnShapes([](Instruction& op, int64_t a, int64_t b) {
        return op.RequirePositive(b) ? (a + b - 1) / b : 0;
      });
}

}  // namespace canon::check
