#include "core/check/instruction.h"

#include <functional>
#include "core/check/semantics.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

namespace canon::check {

Instruction::Instruction(Machine& machine, const Node& node, const Value* mask)
    : machine_(machine), node_(node), mask_(mask) {
  for (const Variable& operand : node.operands)
    operands_.push_back(machine.ValueOf(operand));
}

llvm::ArrayRef<Value> Instruction::Segment(size_t segment) const {
  const auto sizes =
      llvm::cast<mlir::DenseI32ArrayAttr>(node_.Find("operandSegmentSizes"))
          .asArrayRef();
  llvm::ArrayRef<Value> rest = operands();
  for (const int32_t size : sizes.take_front(segment))
    rest = rest.drop_front(size);
  return rest.take_front(sizes[segment]);
}

Shape Instruction::ResultShape(llvm::ArrayRef<Value> dynamic) {
  const auto type =
      llvm::dyn_cast<mlir::ShapedType>(ResultType(results_.size()));
  if (!type) return {};
  if (!type.hasRank() || type.getNumDynamicDims() > dynamic.size()) GiveUp();
  if (!ok()) return {};
  const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  Shape shape(type.getShape());
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (mlir::ShapedType::isDynamic(size)) size = Int(dynamic.consume_front());
    if (vector && vector.getScalableDims()[dim])
      size *= machine_.inputs().vscale();
  }
  RequireShape(shape);
  return shape;
}

int64_t Instruction::Int(const Scalar& scalar) {
  if (!machine_.Require(~scalar.poison)) return 0;
  if (scalar.bits.is_known() && scalar.bits.bits().abs().ule(kMaxElements))
    return scalar.bits.bits().getSExtValue();
  GiveUp();
  return 0;
}

Shape Instruction::Ints(llvm::ArrayRef<Value> values) {
  return llvm::map_to_vector<4>(
      values, [this](const Value& each) { return Int(each); });
}

Shape Instruction::IntsIn(const Value& list) {
  Shape numbers;
  if (list.rank() != 1 || list.size() > kMaxEagerElements) GiveUp();
  for (int64_t at = 0; ok() && at < list.size(); ++at)
    numbers.push_back(Int(list.At(at)));
  return numbers;
}

int64_t Instruction::IntAttr(llvm::StringRef name) const {
  const auto attribute =
      llvm::dyn_cast_if_present<mlir::IntegerAttr>(node_.Find(name));
  return attribute ? attribute.getValue().getSExtValue() : 0;
}

Shape Instruction::IntsAttr(llvm::StringRef name) const {
  return IntsOf(node_.Find(name));
}

mlir::AffineMap Instruction::MapAttr(llvm::StringRef name) const {
  return llvm::cast<mlir::AffineMapAttr>(node_.Find(name)).getValue();
}

Shape Instruction::Mixed(llvm::StringRef name, llvm::ArrayRef<Value> dynamic) {
  Shape numbers = IntsAttr(name);
  for (int64_t& each : numbers) {
    if (mlir::ShapedType::isDynamic(each) && !dynamic.empty())
      each = Int(dynamic.consume_front());
    if (each < -kMaxElements || each > kMaxElements) GiveUp();
  }
  return numbers;
}

bool Instruction::RequireEqual(Index a, Index b) {
  RequireEqual(std::ssize(a), std::ssize(b));
  for (const auto [x, y] : llvm::zip(a, b)) RequireEqual(x, y);
  return ok();
}

bool Instruction::RequireInside(int64_t at, int64_t size) {
  return machine_.Require(at >= 0, {at, 0}) &&
         machine_.Require(at < size, {size, at + 1});
}

bool Instruction::RequireInside(Index index, Index shape) {
  RequireEqual(std::ssize(index), std::ssize(shape));
  for (const auto [at, size] : llvm::zip(index, shape)) RequireInside(at, size);
  return ok();
}

bool Instruction::RequireShape(Index shape) {
  for (const int64_t size : shape) {
    machine_.Require(size >= 0, {size, 2});
    if (size > kMaxNumber) GiveUp();
  }
  if (ok() && CountElements(shape) > kMaxElements) GiveUp();
  return ok();
}

void Instruction::Return(Shape shape, Elements elements,
                         llvm::ArrayRef<Shape> hints) {
  if (!RequireShape(shape)) return;
  Elements metered =
      machine_.Meter(std::move(elements), WidthOf(ResultType(results_.size())));
  Return(Value(std::move(shape), std::move(metered)).WithHints(hints));
}

void Instruction::ReturnPoison(llvm::ArrayRef<Value> dynamic) {
  const unsigned width = WidthOf(ResultType(results_.size()));
  Return(ResultShape(dynamic),
         [width](Index) { return Scalar::Poison(width); });
}

Machine::Function Instruction::Close(size_t region, Index shape) {
  if (CountElements(shape) > kMaxEagerElements) {
    Walk(node_.regions[region], [this](const Node& op) {
      if (op.effect != Effect::kNone) GiveUp();
      // An element that nobody reads may be undefined.
      if (op.semantics != nullptr && !op.semantics->is_total) machine_.Doubt();
    });
  }
  return machine_.Close(node_.regions[region]);
}

void Repeat(Machine& machine, Index counts,
            llvm::function_ref<void(Index)> visit) {
  constexpr int64_t kSampled = 3;
  Shape visited(counts);
  for (int64_t& count : visited)
    count = std::max<int64_t>(
        0, machine.options().samples_loops ? std::min(count, kSampled) : count);
  ForEachIndex(visited, [&](Index step) {
    Shape index(step);
    for (auto [at, end, count] : llvm::zip(index, visited, counts))
      at = at + 1 == end ? count - 1 : at;
    if (machine.Spend()) visit(index);
    return machine.ok();
  });
}

void RepeatBetween(Instruction& op, Index lower, Index upper, Index steps,
                   llvm::function_ref<void(const Values&)> visit) {
  // The step of a loop that never runs is not held against the target, which
  // may have merged two loops.
  if (!op.machine().options().is_source &&
      !llvm::all_of_zip(lower, upper, std::less()))
    return;
  Shape counts;
  for (const auto [from, to, step] : llvm::zip(lower, upper, steps)) {
    if (op.RequirePositive(step))
      counts.push_back(llvm::divideCeilSigned(to - from, step));
  }
  Repeat(op.machine(), counts, [&](Index trips) {
    Values counters;
    for (const auto [from, step, trip] : llvm::zip(lower, steps, trips))
      counters.push_back(Value::OfIndex(from + trip * step));
    visit(counters);
  });
}

Shape IntsOf(mlir::Attribute attribute) {
  Shape numbers;
  if (const auto wide =
          llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(attribute)) {
    llvm::append_range(numbers, wide.asArrayRef());
  } else if (const auto narrow =
                 llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(
                     attribute)) {
    llvm::append_range(numbers, narrow.asArrayRef());
  } else if (const auto dense =
                 llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(
                     attribute)) {
    for (const llvm::APInt& each : dense)
      numbers.push_back(each.getSExtValue());
  } else if (const auto array =
                 llvm::dyn_cast_if_present<mlir::ArrayAttr>(attribute)) {
    for (const auto each : array.getAsRange<mlir::IntegerAttr>())
      numbers.push_back(each.getValue().getSExtValue());
  }
  return numbers;
}

}  // namespace canon::check
