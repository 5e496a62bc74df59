#include "core/check/value.h"

#include <numeric>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

constexpr size_t kMaxHints = 64;

// Returns the dimensions of more than one element, the largest stride first.
Shape ByStride(Index shape, Index strides) {
  Shape order;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] > 1) order.push_back(static_cast<int64_t>(dim));
  }
  llvm::sort(order, [&](int64_t a, int64_t b) {
    return std::pair(strides[a], b) > std::pair(strides[b], a);
  });
  return order;
}

}  // namespace

Scalar Select(const Term& condition, const Scalar& then,
              const Scalar& otherwise) {
  if (condition.is_known()) return condition.is_true() ? then : otherwise;
  return {Select(condition, then.bits, otherwise.bits),
          Select(condition, then.poison, otherwise.poison),
          then.is_computed && otherwise.is_computed};
}

unsigned WidthOf(mlir::Type type) {
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  if (llvm::isa<mlir::ShapedType>(element)) return 0;
  if (const auto integer = llvm::dyn_cast<mlir::IntegerType>(element)) {
    constexpr unsigned kMaxWidth = 1024;
    return integer.getWidth() <= kMaxWidth ? integer.getWidth() : 0;
  }
  if (const auto complex = llvm::dyn_cast<mlir::ComplexType>(element))
    return 2 * WidthOf(complex.getElementType());
  const Format* format = FormatOf(element);
  return format != nullptr ? llvm::APFloat::semanticsSizeInBits(*format) : 64;
}

const Format* FormatOf(mlir::Type type) {
  mlir::Type element = mlir::getElementTypeOrSelf(type);
  if (const auto complex = llvm::dyn_cast<mlir::ComplexType>(element))
    element = complex.getElementType();
  auto real = llvm::dyn_cast<mlir::FloatType>(element);
  return real ? &real.getFloatSemantics() : nullptr;
}

bool AreInterchangeable(mlir::Type a, mlir::Type b) {
  const auto with_integers = [](mlir::Type type) -> mlir::Type {
    if (!mlir::getElementTypeOrSelf(type).isIntOrIndex() ||
        llvm::isa<mlir::BaseMemRefType>(type))
      return type;
    const mlir::Type integer =
        mlir::IntegerType::get(type.getContext(), WidthOf(type));
    auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    return shaped ? mlir::Type(shaped.clone(integer)) : integer;
  };
  return a == b || with_integers(a) == with_integers(b);
}

int64_t CountElements(Index shape) {
  uint64_t count = 1;
  for (const int64_t size : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return static_cast<int64_t>(std::min<uint64_t>(count, kMaxElements + 1));
}

bool IsInside(Index index, Index shape) {
  return index.size() == shape.size() &&
         llvm::all_of_zip(index, shape, [](int64_t at, int64_t size) {
           return at >= 0 && at < size;
         });
}

int64_t Linearize(Index index, Index shape) {
  int64_t position = 0;
  for (const auto [at, size] : llvm::zip(index, shape))
    position = position * size + at;
  return position;
}

Shape Delinearize(int64_t position, Index shape) {
  Shape index(shape.size());
  for (size_t dim = shape.size(); dim-- > 0; position /= shape[dim])
    index[dim] = position % shape[dim];
  return index;
}

Shape StridesOf(Index shape) {
  Shape strides(shape.size());
  for (size_t dim = 0; dim < shape.size(); ++dim)
    strides[dim] = CountElements(shape.drop_front(dim + 1));
  return strides;
}

void ForEachIndex(Index shape, llvm::function_ref<bool(Index)> visit) {
  const int64_t count = CountElements(shape);
  for (int64_t position = 0;
       position < count && visit(Delinearize(position, shape)); ++position) {
  }
}

std::vector<Shape> SampleIndices(Index shape, llvm::ArrayRef<Shape> hints,
                                 uint64_t seed, int64_t count) {
  const int64_t size = CountElements(shape);
  std::vector<Shape> indices;
  if (size <= std::max(count, kMaxEagerElements)) {
    for (int64_t position = 0; position < size; ++position)
      indices.push_back(Delinearize(position, shape));
    return indices;
  }
  indices = {Delinearize(0, shape), Delinearize(size - 1, shape)};
  llvm::append_range(indices, hints);
  for (int64_t sample = 2; sample < count; ++sample) {
    Shape& index = indices.emplace_back();
    for (const int64_t extent : shape) {
      seed = Mix(seed, sample);
      // Padding and off-by-one errors show at the borders.
      const uint64_t near = (seed >> 8) % std::min<int64_t>(extent, 3);
      index.push_back(static_cast<int64_t>(seed % 8 == 0 ? near
                                           : seed % 8 == 1
                                               ? extent - 1 - near
                                               : (seed >> 8) % extent));
    }
  }
  return indices;
}

Scalar Buffer::Load(int64_t address) const {
  const auto found = stored.find(address);
  return found != stored.end() ? found->second : below(address);
}

std::function<Scalar(int64_t)> Buffer::Freeze() {
  if (!stored.empty()) {
    const auto frozen = std::make_shared<const Buffer>(
        Buffer{.below = std::move(below), .stored = std::exchange(stored, {})});
    below = [frozen](int64_t address) { return frozen->Load(address); };
  }
  return below;
}

int64_t View::AddressOf(Index index) const {
  return std::inner_product(index.begin(), index.end(), strides.begin(),
                            offset);
}

Value::Value(Shape shape, Elements elements) {
  if (shape.empty()) {
    scalar_ = elements({});
    return;
  }
  if (CountElements(shape) <= kMaxEagerElements) {
    auto all = std::make_shared<std::vector<Scalar>>();
    all->reserve(CountElements(shape));
    ForEachIndex(shape, [&](Index index) {
      all->push_back(elements(index));
      return true;
    });
    elements = [all, shape](Index index) {
      return (*all)[Linearize(index, shape)];
    };
  }
  array_ = std::make_shared<const Array>(
      Array{std::move(shape), std::move(elements)});
}

Value::Value(Shape shape, View view)
    : array_(std::make_shared<const Array>(
          Array{.shape = std::move(shape), .view = std::move(view)})) {}

Scalar Value::At(Index index) const {
  if (array_ == nullptr) return scalar_;
  return array_->view
             ? array_->view->buffer->Load(array_->view->AddressOf(index))
             : array_->elements(index);
}

Value Value::WithHints(llvm::ArrayRef<Shape> hints) const {
  if (size() <= kMaxEagerElements || hints.empty()) return *this;
  Array array = *array_;
  for (const Shape& hint : hints) {
    if (array.hints.size() < kMaxHints && IsInside(hint, shape()))
      array.hints.push_back(hint);
  }
  Value result;
  result.array_ = std::make_shared<const Array>(std::move(array));
  return result;
}

Value Value::WithMemref(const Value& memref) const {
  Value result = *this;
  result.memref_ = std::make_shared<const Value>(memref);
  return result;
}

Value Value::Read() const {
  if (view() == nullptr) return *this;
  if (size() <= kMaxEagerElements)
    return {Shape(shape()), [this](Index index) { return At(index); }};
  std::vector<Shape> hints;
  if (HasNestedStrides()) {
    for (const int64_t address :
         llvm::ArrayRef(view()->buffer->written).take_back(kMaxHints)) {
      if (std::optional<Shape> index = IndexOf(address))
        hints.push_back(*std::move(index));
    }
  }
  const View layout = {nullptr, view()->offset, view()->strides};
  return Value(Shape(shape()),
               [layout, contents = view()->buffer->Freeze()](Index index) {
                 return contents(layout.AddressOf(index));
               })
      .WithHints(hints);
}

bool Value::HasNestedStrides() const {
  int64_t span = 0;
  const Shape order = ByStride(shape(), view()->strides);
  for (const int64_t dim : llvm::reverse(order)) {
    if (view()->strides[dim] <= span) return false;
    span += (shape()[dim] - 1) * view()->strides[dim];
  }
  return true;
}

std::optional<Shape> Value::IndexOf(int64_t address) const {
  Shape index(rank());
  address -= view()->offset;
  for (const int64_t dim : ByStride(shape(), view()->strides)) {
    index[dim] = address / view()->strides[dim];
    address %= view()->strides[dim];
  }
  return address == 0 && IsInside(index, shape()) ? std::optional(index)
                                                  : std::nullopt;
}

}  // namespace canon::check
