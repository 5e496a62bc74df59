#include "core/check/semantics/slices.h"

#include <memory>
#include <utility>

#include "llvm/ADT/SmallVectorExtras.h"

namespace canon::check {
namespace {

// Returns the address of an element that may be used.
std::optional<int64_t> LiveAddress(Machine& machine, const Value& memref,
                                   Index index) {
  const Buffer& buffer = *memref.view()->buffer;
  const int64_t address = memref.view()->AddressOf(index);
  // What lies around an input is not known.
  const bool is_inside =
      buffer.size == kMaxElements || (address >= 0 && address < buffer.size);
  return machine.Require(Term(is_inside && !buffer.is_freed))
             ? std::optional(address)
             : std::nullopt;
}

}  // namespace

Slicing Slicing::Of(Instruction& op, size_t first, Index whole) {
  Slicing slice = {op.Mixed("static_offsets", op.Segment(first)),
                   op.Mixed("static_sizes", op.Segment(first + 1)),
                   op.Mixed("static_strides", op.Segment(first + 2))};
  op.RequireShape(slice.sizes);
  for (const auto [offset, size, stride, extent] :
       llvm::zip(slice.offsets, slice.sizes, slice.strides, whole)) {
    if (std::abs(stride) > kMaxNumber) op.GiveUp();
    if (!op.ok()) break;
    op.machine().Require(stride != 0 || size <= 1, {0, 1});
    op.RequireInside(offset, size == 0 ? extent + 1 : extent);
    if (size > 0) op.RequireInside(offset + (size - 1) * stride, extent);
  }
  return slice;
}

Shape Slicing::ToWhole(Index index) const {
  Shape whole(offsets);
  for (const auto [at, own, stride] : llvm::zip(whole, index, strides))
    at += own * stride;
  return whole;
}

std::optional<Shape> Slicing::FromWhole(Index index) const {
  Shape own;
  for (const auto [at, offset, stride] : llvm::zip(index, offsets, strides)) {
    const int64_t step = stride == 0 ? 1 : stride;
    if ((at - offset) % step != 0) return std::nullopt;
    own.push_back((at - offset) / step);
  }
  return IsInside(own, sizes) ? std::optional(own) : std::nullopt;
}

Shape KeptDimensions(Instruction& op, mlir::Type reduced) {
  const Shape sizes = op.IntsAttr("static_sizes");
  Index wanted = llvm::cast<mlir::ShapedType>(reduced).getShape();
  Shape kept;
  for (const auto [dim, size] : llvm::enumerate(sizes)) {
    if (wanted.empty() ||
        (size == 1 && wanted[0] != 1 && sizes.size() - dim > wanted.size()))
      continue;
    kept.push_back(static_cast<int64_t>(dim));
    wanted = wanted.drop_front();
  }
  return kept;
}

Shape Pick(Index numbers, Index dimensions) {
  return llvm::map_to_vector<4>(dimensions,
                                [&](int64_t dim) { return numbers[dim]; });
}

Shape Shifted(Shape start, Index lane) {
  for (const auto [at, more] :
       llvm::zip(llvm::reverse(start), llvm::reverse(lane)))
    at += more;
  return start;
}

Value InsertSlice(Instruction& op, const Value& dest) {
  const Slicing slice = Slicing::Of(op, 2, dest.shape());
  const Shape kept = KeptDimensions(op, op.OperandType(0));
  if (!op.RequireEqual(op[0].shape(), Pick(slice.sizes, kept))) return dest;
  std::vector<Shape> hints;
  for (const Shape& each :
       SampleIndices(slice.sizes, {}, op.machine().inputs().seed(), 3)) {
    if (hints.size() < 4) hints.push_back(slice.ToWhole(each));
  }
  llvm::append_range(hints, dest.hints());
  return Value(Shape(dest.shape()),
               op.machine().Meter(
                   [=, source = op[0]](Index index) {
                     const std::optional<Shape> inside = slice.FromWhole(index);
                     return inside ? source.At(Pick(*inside, kept))
                                   : dest.At(index);
                   },
                   WidthOf(op.OperandType(0))))
      .WithHints(hints);
}

void ReturnReshaped(Instruction& op, const Value& source, const Shape& shape) {
  if (!op.RequireShape(shape) ||
      !op.RequireEqual(source.size(), CountElements(shape)))
    return;
  std::vector<Shape> hints;
  for (const Shape& hint : source.hints())
    hints.push_back(Delinearize(Linearize(hint, source.shape()), shape));
  op.Return(
      shape,
      [=](Index index) {
        return source.At(Delinearize(Linearize(index, shape), source.shape()));
      },
      hints);
}

void ReturnTransposed(Instruction& op, const Value& source, Index permutation) {
  if (!op.RequireEqual(source.rank(), std::ssize(permutation))) return;
  op.Return(Pick(source.shape(), permutation),
            [source, order = Shape(permutation)](Index index) {
              Shape from(index.size());
              for (const auto [dim, at] : llvm::zip(order, index))
                from[dim] = at;
              return source.At(from);
            });
}

void ReturnConcatenated(Instruction& op, int64_t axis) {
  if (!op.RequireInside(axis, op[0].rank())) return;
  Shape shape(op[0].shape());
  std::vector<Shape> hints;
  int64_t total = 0;
  for (const Value& part : op.operands()) {
    if (!op.RequireEqual(part.rank(), op[0].rank())) return;
    shape[axis] = part.shape()[axis];
    op.RequireEqual(part.shape(), shape);
    hints.emplace_back(shape.size())[axis] = total;
    total += shape[axis];
  }
  shape[axis] = total;
  op.Return(
      shape,
      [axis, parts = Values(op.operands())](Index index) {
        Shape own(index);
        const Value* part = parts.begin();
        for (; own[axis] >= part->shape()[axis]; ++part)
          own[axis] -= part->shape()[axis];
        return part->At(own);
      },
      hints);
}

void ReturnPadded(Instruction& op, const Shape& shape, const Shape& low,
                  Elements filler) {
  op.Return(
      shape,
      [low, source = op[0], filler = std::move(filler)](Index index) {
        Shape inner(index);
        for (const auto [at, before] : llvm::zip(inner, low)) at -= before;
        return IsInside(inner, source.shape()) ? source.At(inner)
                                               : filler(index);
      },
      low);
}

std::vector<Shape> ReassociationOf(const Instruction& op) {
  std::vector<Shape> groups;
  for (const mlir::Attribute group :
       llvm::cast<mlir::ArrayAttr>(op.node().Find("reassociation")))
    groups.push_back(IntsOf(group));
  return groups;
}

Shape CollapsedShape(Instruction& op) {
  Shape shape;
  for (const Shape& group : ReassociationOf(op))
    shape.push_back(CountElements(Pick(op[0].shape(), group)));
  op.RequireShape(shape);
  return shape;
}

Shape ExpandedShape(Instruction& op) {
  Shape shape = op.Mixed("static_output_shape", op.From(1));
  if (!op.RequireShape(shape)) return shape;
  for (const auto [group, size] : llvm::zip(ReassociationOf(op), op[0].shape()))
    op.RequireEqual(size, CountElements(Pick(shape, group)));
  return shape;
}

Scalar Load(Instruction& op, const Value& from, Index index) {
  const bool is_valid =
      op.RequireInside(index, from.shape()) &&
      (from.view() == nullptr || LiveAddress(op.machine(), from, index));
  return is_valid ? from.At(index) : Scalar();
}

Scalar Writer::Load(Index index) {
  const auto found = stored_.find(Linearize(index, target_.shape()));
  return found != stored_.end() ? found->second : target_.At(index);
}

void Writer::Store(Index index, Scalar element) {
  if (!machine_.Require(Term(IsInside(index, target_.shape()))) ||
      !machine_.Spend())
    return;
  if (target_.view() == nullptr) {
    stored_[Linearize(index, target_.shape())] = std::move(element);
  } else if (const std::optional<int64_t> address =
                 LiveAddress(machine_, target_, index)) {
    target_.view()->buffer->stored[*address] = std::move(element);
    target_.view()->buffer->written.push_back(*address);
  }
}

void Writer::Finish(Instruction& op) {
  if (target_.view() != nullptr) return;
  constexpr size_t kHints = 16;
  std::vector<Shape> hints;
  for (const auto [number, entry] : llvm::enumerate(stored_)) {
    if (number % (stored_.size() / kHints + 1) == 0 ||
        number + 1 == stored_.size())
      hints.push_back(Delinearize(entry.first, target_.shape()));
  }
  llvm::append_range(hints, target_.hints());
  op.Return(
      Shape(target_.shape()),
      [self = std::make_shared<Writer>(std::move(*this))](Index index) {
        return self->Load(index);
      },
      hints);
}

Value Allocate(Instruction& op, Index shape, Index symbols) {
  View view = {.buffer = nullptr, .strides = StridesOf(shape)};
  const auto type = llvm::dyn_cast<mlir::MemRefType>(op.ResultType());
  if (type && !type.getLayout().isIdentity()) {
    Shape strides;
    if (mlir::failed(type.getStridesAndOffset(strides, view.offset)) ||
        !symbols.empty())
      op.GiveUp();
    if (mlir::ShapedType::isDynamic(view.offset)) view.offset = 0;
    for (const auto [stride, wanted] : llvm::zip(view.strides, strides))
      stride = mlir::ShapedType::isDynamic(wanted) ? stride : wanted;
  }
  int64_t size = view.offset + 1;
  for (const auto [stride, extent] : llvm::zip(view.strides, shape))
    size += std::abs(stride) * std::max<int64_t>(extent - 1, 0);
  const unsigned width = WidthOf(op.ResultType());
  view.buffer =
      std::make_shared<Buffer>(Buffer{.size = size, .below = [width](int64_t) {
                                        return Scalar::Poison(width);
                                      }});
  return {Shape(shape), std::move(view)};
}

void Fill(Instruction& op, const Value& memref, const Value& contents) {
  if (!op.RequireEqual(memref.shape(), contents.shape())) return;
  if (memref.size() <= kMaxEagerElements || !memref.HasNestedStrides()) {
    Writer writer(op.machine(), memref);
    return ForEachIndex(memref.shape(), [&](Index index) {
      writer.Store(index, contents.At(index));
      return op.ok();
    });
  }
  Buffer& buffer = *memref.view()->buffer;
  for (const Shape& index : SampleIndices(memref.shape(), contents.hints(),
                                          op.machine().inputs().seed(), 8)) {
    if (const std::optional<int64_t> address =
            LiveAddress(op.machine(), memref, index))
      buffer.written.push_back(*address);
  }
  // With the buffer in it, the layout would keep itself alive.
  const Value layout(Shape(memref.shape()), View{nullptr, memref.view()->offset,
                                                 memref.view()->strides});
  buffer.below = [=, &machine = op.machine(),
                  before = buffer.Freeze()](int64_t address) {
    machine.Spend();
    const std::optional<Shape> index = layout.IndexOf(address);
    return index ? contents.At(*index) : before(address);
  };
}

}  // namespace canon::check
