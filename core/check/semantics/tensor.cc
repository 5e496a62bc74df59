// The tensor dialect. An element that was never written is poison.

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/slices.h"

namespace canon::check {
namespace {

void ExtractSlice(Instruction& op) {
  const Slicing slice = Slicing::Of(op, 1, op[0].shape());
  const Shape kept = KeptDimensions(op, op.ResultType());
  if (!op.ok()) return;
  std::vector<Shape> hints;
  for (const Shape& hint : op[0].hints()) {
    if (const std::optional<Shape> inside = slice.FromWhole(hint))
      hints.push_back(Pick(*inside, kept));
  }
  op.Return(
      Pick(slice.sizes, kept),
      [=, source = op[0]](Index index) {
        Shape full(slice.sizes.size());
        for (const auto [dim, at] : llvm::zip(kept, index)) full[dim] = at;
        return source.At(slice.ToWhole(full));
      },
      hints);
}

Scalar YieldedAt(const Machine::Function& body, Index index) {
  Values arguments;
  for (const int64_t at : index) arguments.push_back(Value::OfIndex(at));
  const Values yielded = body(arguments);
  return yielded.empty() ? Scalar() : yielded[0].scalar();
}

void Generate(Instruction& op) {
  const Shape shape = op.ResultShape(op.operands());
  op.Return(shape, [body = op.Close(0, shape)](Index index) {
    return YieldedAt(body, index);
  });
}

void Pad(Instruction& op) {
  const Shape low = op.Mixed("static_low", op.Segment(1));
  const Shape high = op.Mixed("static_high", op.Segment(2));
  Shape shape(op[0].shape());
  for (const auto [size, before, after] : llvm::zip(shape, low, high)) {
    op.RequireShape({before, after});
    size += before + after;
  }
  ReturnPadded(op, shape, low, [body = op.Close(0, shape)](Index index) {
    return YieldedAt(body, index);
  });
}

// Returns the place in the large tensor of a gather's or scatter's element.
Shape ScatteredIndex(Instruction& op, const Value& coordinates, Index dims,
                     Index index, int64_t rank) {
  Shape entry(index.take_front(coordinates.rank() - 1));
  Index rest = index.drop_front(entry.size());
  const bool keeps_rank = std::ssize(rest) == rank;
  entry.push_back(0);
  Shape place;
  for (int64_t dim = 0; dim < rank; ++dim) {
    const bool is_chosen = llvm::is_contained(dims, dim);
    const int64_t own = !is_chosen || keeps_rank ? rest.consume_front() : 0;
    place.push_back(is_chosen ? op.Int(Load(op, coordinates, entry)) : own);
    entry.back() += is_chosen ? 1 : 0;
  }
  return place;
}

void Gather(Instruction& op) {
  const Shape dims = op.IntsAttr("gather_dims");
  const Shape shape = op.ResultShape();
  if (CountElements(shape) > kMaxEagerElements) return op.GiveUp();
  op.Return(shape, [&](Index index) {
    return Load(op, op[0],
                ScatteredIndex(op, op[1], dims, index, op[0].rank()));
  });
}

void Scatter(Instruction& op) {
  const Shape dims = op.IntsAttr("scatter_dims");
  Writer writer(op.machine(), op[1]);
  llvm::DenseSet<int64_t> written;
  ForEachIndex(op[0].shape(), [&](Index index) {
    const Shape place = ScatteredIndex(op, op[2], dims, index, op[1].rank());
    writer.Store(place, op[0].At(index));
    return op.Require(written.insert(Linearize(place, op[1].shape())).second);
  });
  writer.Finish(op);
}

}  // namespace

void DefineTensor(SemanticsTable& table) {
  // The machine holds each result to its type, which is all that a cast does.
  Define(table,
         {"tensor.cast", "memref.cast", "memref.memory_space_cast",
          "tosa.identity"},
         {.execute = [](Instruction& op) { op.Return(op[0]); }});
  Define(table, {"tensor.rank", "memref.rank"},
         {.execute =
              [](Instruction& op) { op.Return(Value::OfIndex(op[0].rank())); },
          .is_total = true});
  Define(table, {"tensor.dim", "memref.dim"}, {.execute = [](Instruction& op) {
           const int64_t dim = op.Int(op[1]);
           if (op.RequireInside(dim, op[0].rank()))
             op.Return(Value::OfIndex(op[0].shape()[dim]));
         }});
  table["tensor.empty"] = {
      .execute = [](Instruction& op) { op.ReturnPoison(op.operands()); }};
  table["tensor.splat"] = {.execute = [](Instruction& op) {
    op.Return(op.ResultShape(op.From(1)),
              [element = op[0].scalar()](Index) { return element; });
  }};
  Define(table, {"tensor.from_elements", "vector.from_elements"},
         {.execute =
              [](Instruction& op) {
                const Shape shape = op.ResultShape();
                op.Return(shape, [shape, elements = Values(op.operands())](
                                     Index index) {
                  return elements[Linearize(index, shape)].scalar();
                });
              },
          .is_total = true});
  table["tensor.extract"] = {.execute = [](Instruction& op) {
    op.Return(Value(Load(op, op[0], op.Ints(op.From(1)))));
  }};
  table["tensor.insert"] = {.execute = [](Instruction& op) {
    const Shape index = op.Ints(op.From(2));
    Writer writer(op.machine(), op[1]);
    if (op.RequireInside(index, op[1].shape()))
      writer.Store(index, op[0].scalar());
    writer.Finish(op);
  }};
  table["tensor.extract_slice"] = {.execute = ExtractSlice};
  table["tensor.insert_slice"] = {
      .execute = [](Instruction& op) { op.Return(InsertSlice(op, op[1])); }};
  table["tensor.collapse_shape"] = {.execute = [](Instruction& op) {
    ReturnReshaped(op, op[0], CollapsedShape(op));
  }};
  table["tensor.expand_shape"] = {.execute = [](Instruction& op) {
    ReturnReshaped(op, op[0], ExpandedShape(op));
  }};
  table["tensor.reshape"] = {.execute = [](Instruction& op) {
    ReturnReshaped(op, op[0], op.IntsIn(op[1]));
  }};
  table["tensor.concat"] = {.execute = [](Instruction& op) {
    ReturnConcatenated(op, op.IntAttr("dim"));
  }};
  table["tensor.generate"] = {.execute = Generate};
  table["tensor.pad"] = {.execute = Pad};
  table["tensor.gather"] = {.execute = Gather};
  table["tensor.scatter"] = {.execute = Scatter};
}

}  // namespace canon::check
