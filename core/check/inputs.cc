#include "core/check/inputs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

constexpr size_t kMaxDictionaryEntries = 48;

// Draws one number after another from a seed.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint64_t Next() { return state_ = Mix(state_, 1); }
  unsigned Below(uint64_t end) { return Next() % end; }
  int Between(int low, int high) {
    return low + static_cast<int>(Below(high - low + 1));
  }

  llvm::APInt Bits(unsigned width) {
    llvm::SmallVector<uint64_t, 2> words((width + 63) / 64);
    for (uint64_t& word : words) word = Next();
    return {width, words};
  }

  // Returns a distance between two bits at which a narrower float has a tie.
  unsigned Precision() {
    constexpr unsigned kPrecisions[] = {8, 11, 24, 24, 53};
    return kPrecisions[Below(std::size(kPrecisions))];
  }

 private:
  uint64_t state_;
};

llvm::APInt SmallInteger(unsigned width, int64_t value) {
  return Term::Of(width, value).bits();
}

}  // namespace

void Dictionary::AddBits(const llvm::APInt& bits) {
  const auto is_same = [&](const llvm::APInt& each) {
    return each.getBitWidth() == bits.getBitWidth() && each == bits;
  };
  if (bits.getBitWidth() > 0 && constants.size() < kMaxDictionaryEntries &&
      llvm::none_of(constants, is_same))
    constants.push_back(bits);
}

void Dictionary::Add(mlir::Type type) {
  const auto shaped = llvm::dyn_cast_if_present<mlir::ShapedType>(type);
  if (!shaped || !shaped.hasRank()) return;
  for (const int64_t size : shaped.getShape()) {
    if (size > 1 && sizes.size() < kMaxDictionaryEntries &&
        !llvm::is_contained(sizes, size))
      sizes.push_back(size);
  }
}

void Dictionary::Add(const Node& node) {
  for (const Variable& result : node.results) Add(result.type);
  for (const Variable& operand : node.operands) {
    Add(operand.type);
    if (operand.constant == nullptr) continue;
    mlir::Attribute value = operand.constant->FindValue();
    if (const auto splat =
            llvm::dyn_cast_if_present<mlir::SplatElementsAttr>(value);
        splat && splat.getElementType().isIntOrIndexOrFloat())
      value = splat.getSplatValue<mlir::Attribute>();
    if (const auto integer =
            llvm::dyn_cast_if_present<mlir::IntegerAttr>(value))
      AddBits(integer.getValue());
    if (const auto real = llvm::dyn_cast_if_present<mlir::FloatAttr>(value))
      AddBits(real.getValue().bitcastToAPInt());
  }
  for (const llvm::StringRef name : {"cases", "case_values"}) {
    const mlir::Attribute cases = node.Find(name);
    if (const auto array =
            llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(cases)) {
      for (const int64_t each : array.asArrayRef())
        AddBits(SmallInteger(64, each));
    } else if (const auto dense =
                   llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(
                       cases)) {
      for (const llvm::APInt& each : dense) AddBits(each);
    }
  }
}

Inputs::Inputs(int test, const Dictionary& dictionary, Model model)
    : test_(test), dictionary_(dictionary), model_(std::move(model)) {}

int64_t Inputs::MakeNumber(uint64_t id, int64_t value, bool is_size) {
  constexpr size_t kMaxNumbers = 200;
  const auto known = llvm::find_if(
      numbers_, [&](const Number& each) { return each.id == id; });
  if (known != numbers_.end()) return known->value;
  if (numbers_.size() < kMaxNumbers) numbers_.push_back({id, value, is_size});
  return value;
}

bool Inputs::Grant(const Wish& wish) {
  const auto change = [&](auto new_value) {
    Number* best = nullptr;
    for (Number& each : numbers_) {
      if (new_value(each) && (best == nullptr || each.changes < best->changes))
        best = &each;
    }
    if (best == nullptr) return false;
    best->value = *new_value(*best);
    ++best->changes;
    return true;
  };
  using Result = std::optional<int64_t>;
  const auto replace = [&](const Number& each) -> Result {
    if (each.value == wish.is && (wish.should_be >= 0 || !each.is_size))
      return wish.should_be;
    return wish.is_symmetric && each.value == wish.should_be && wish.is >= 0
               ? Result(wish.is)
               : std::nullopt;
  };
  // The two may be products of sizes.
  const auto scale = [&](const Number& each) -> Result {
    if (wish.is <= 0 || wish.should_be <= 0 || each.value <= 0 ||
        each.value > kMaxNumber)
      return std::nullopt;
    for (const auto& [from, to] : {std::pair(wish.is, wish.should_be),
                                   std::pair(wish.should_be, wish.is)}) {
      if (from % each.value == 0 && to % (from / each.value) == 0)
        return to / (from / each.value);
    }
    return std::nullopt;
  };
  return change(replace) || (wish.is_symmetric && change(scale));
}

int64_t Inputs::ChooseSize(uint64_t random) const {
  // Equal sizes meet most requirements.
  if (test_ < 3) return test_ == 0 ? 4 : test_ == 1 ? 8 : 2;
  if (dictionary_.wants_large_sizes && (test_ == 6 || test_ == 7))
    return test_ == 6 ? 300 : 70'000;  // These need more than 8 and 16 bits.
  Dice dice(random);
  if (!dictionary_.sizes.empty() && dice.Below(4) == 0)
    return dictionary_.sizes[dice.Below(dictionary_.sizes.size())];
  return dice.Below(16) == 0 ? 0 : dice.Between(1, 7);
}

llvm::APInt Inputs::ChooseInteger(unsigned width, uint64_t random) const {
  Dice dice(random);
  if (width == 1) return dice.Bits(1);
  if (is_tame())
    return SmallInteger(width,
                        test_ < 2 ? dice.Between(1, 7) : dice.Between(0, 4));
  const llvm::APInt nudge =
      SmallInteger(width, dice.Below(2) == 0 ? 0 : dice.Between(-1, 1));
  switch (dice.Below(10)) {
    case 0:
    case 1:
      if (!dictionary_.constants.empty())
        return dictionary_.constants[dice.Below(dictionary_.constants.size())]
                   .sextOrTrunc(width) +
               nudge;
      [[fallthrough]];
    case 2:
      return SmallInteger(width, dice.Between(-2, 2));
    case 3:
      return SmallInteger(width, dice.Between(-20, 70));
    case 4:
      return llvm::APInt::getSignedMinValue(width) +
             SmallInteger(width, dice.Between(-1, 1));
    case 5:
      return llvm::APInt::getOneBitSet(width, dice.Below(width)) +
             SmallInteger(width, dice.Between(-1, 5));
    case 6: {
      // Rounding twice goes wrong just beside a tie.
      const unsigned top = width - 1 - dice.Below(std::min(width, 8U));
      const llvm::APInt high = llvm::APInt::getOneBitSet(width, top);
      return high + high.lshr(std::min(dice.Precision(), top)) + 1;
    }
    case 7:
      return dice.Bits(width).ashr(dice.Below(width));
    default:
      return dice.Bits(width);
  }
}

llvm::APInt Inputs::ChooseFloat(const Format& format, uint64_t random) const {
  using llvm::APFloat;
  Dice dice(random);
  const unsigned width = APFloat::semanticsSizeInBits(format);
  if (!HasArithmetic(format)) return dice.Bits(width);
  const auto of = [&](double value) {
    return Float::Of(format, value).bits.bits();
  };
  if (is_tame()) return of(dice.Between(test_ < 2 ? 1 : -16, 16) / 4.0);
  const bool is_negative = dice.Below(2) == 0;
  switch (dice.Below(12)) {
    case 0:
    case 1:
      return APFloat::getZero(format, is_negative).bitcastToAPInt();
    case 2:
      return of(is_negative ? -HUGE_VAL : HUGE_VAL);
    case 3:
      return APFloat::getQNaN(format).bitcastToAPInt();
    case 4:
      return (dice.Below(2) == 0 ? APFloat::getLargest(format, is_negative)
                                 : APFloat::getSmallest(format, is_negative))
          .bitcastToAPInt();
    case 5:
      for (unsigned tries = 0; tries < 4 && !dictionary_.constants.empty();
           ++tries) {
        const llvm::APInt& constant =
            dictionary_.constants[dice.Below(dictionary_.constants.size())];
        if (constant.getBitWidth() == width) return constant;
      }
      [[fallthrough]];
    case 6:
      return of(dice.Between(-8, 8) / 2.0);
    case 7:
      return of(1 + std::ldexp(1, -static_cast<int>(dice.Precision()))) + 1;
    case 8:
      return of(std::ldexp(is_negative ? -1 : 1, dice.Between(-4, 66)));
    case 9:
      return of(dice.Between(-100000, 100000) / 997.0);
    default: {
      // The wider formats have patterns of bits that are no number.
      return IsIeee(format) ? dice.Bits(width)
                            : of(dice.Between(-1000, 1000) / 7.0);
    }
  }
}

Scalar Inputs::MakeElement(mlir::Type type, uint64_t id,
                           bool may_be_poison) const {
  const unsigned width = WidthOf(type);
  const uint64_t poison_id = Mix(id, 'p');
  if (is_symbolic())
    return {Term::Variable(width, id),
            may_be_poison ? Term::Variable(1, poison_id) : Term(false)};
  if (!model_.empty()) {
    const auto value = [&](uint64_t key, unsigned bits) {
      const auto found = model_.find(key);
      return found == model_.end() ? Term::Of(bits, 0)
                                   : Term(found->second.zextOrTrunc(bits));
    };
    return {value(id, width), value(poison_id, 1)};
  }
  const uint64_t random = Mix(seed(), id);
  const Term poison(may_be_poison && !is_tame() &&
                    Mix(random, poison_id) % 16 == 0);
  const Format* format = FormatOf(type);
  if (format == nullptr) return {Term(ChooseInteger(width, random)), poison};
  llvm::APInt bits = ChooseFloat(*format, random);
  if (bits.getBitWidth() < width)
    bits = bits.concat(ChooseFloat(*format, Mix(random, 'i')));
  return {Term(std::move(bits)), poison};
}

std::optional<Shape> Inputs::MakeShape(mlir::Type type, uint64_t id) {
  const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
  if (!shaped) return Shape();
  const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  if (is_symbolic() &&
      (!shaped.hasStaticShape() || (vector && vector.isScalable())))
    return std::nullopt;
  Shape shape =
      shaped.hasRank()
          ? Shape(shaped.getShape())
          : Shape(
                MakeNumber(Mix(id, 'r'), (test_ + 1) % 5, /*is_size=*/true) % 8,
                mlir::ShapedType::kDynamic);
  for (auto [dim, size] : llvm::enumerate(shape)) {
    const uint64_t key = Mix(Mix(id, 's'), dim);
    if (mlir::ShapedType::isDynamic(size))
      size = MakeNumber(key, ChooseSize(Mix(seed(), key)), /*is_size=*/true);
    if (vector && vector.getScalableDims()[dim]) size *= vscale();
    if (size > kMaxNumber) return std::nullopt;
  }
  if (CountElements(shape) > (is_symbolic() ? kMaxEagerElements : kMaxElements))
    return std::nullopt;
  return shape;
}

std::optional<Value> Inputs::MakeMemref(mlir::BaseMemRefType type, Shape shape,
                                        uint64_t id) {
  View view = {.buffer = nullptr, .strides = StridesOf(shape)};
  if (const auto ranked = llvm::dyn_cast<mlir::MemRefType>(type);
      ranked && !ranked.getLayout().isIdentity()) {
    if (mlir::failed(ranked.getStridesAndOffset(view.strides, view.offset)))
      return std::nullopt;
    view.strides.erase(view.strides.begin(),
                       view.strides.end() - ranked.getRank());
    Dice dice(Mix(seed(), id));
    const int gap = test_ < 2 ? 0 : 2;
    if (mlir::ShapedType::isDynamic(view.offset))
      view.offset =
          MakeNumber(Mix(id, 'o'), dice.Between(0, gap), /*is_size=*/true);
    int64_t span = 1;
    for (size_t dim = shape.size(); dim-- > 0;) {
      int64_t& stride = view.strides[dim];
      if (mlir::ShapedType::isDynamic(stride))
        stride = span + dice.Between(0, gap);
      if (std::abs(stride) > kMaxElements) return std::nullopt;
      span = std::max(span, stride * shape[dim]);
    }
  }
  const auto contents = [this, type, id](int64_t address) {
    return MakeElement(type, Mix(id, address));
  };
  view.buffer = std::make_shared<Buffer>(
      Buffer{.id = id | 1, .size = kMaxElements, .below = contents});
  return Value(std::move(shape), std::move(view));
}

std::optional<Value> Inputs::Make(mlir::Type type, uint64_t id,
                                  bool may_be_poison) {
  std::optional<Shape> shape =
      type && WidthOf(type) > 0 ? MakeShape(type, id) : std::nullopt;
  if (!shape) return std::nullopt;
  if (const auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type))
    return is_symbolic() ? std::nullopt
                         : MakeMemref(memref, *std::move(shape), id);
  if (type.isIndex() && is_tame()) {
    // An index of 0 is inside anything, and a size or a step may not be 0.
    const int64_t first[] = {0, 1, 2};
    const int64_t value =
        test_ < 3 ? first[test_] : Dice(Mix(seed(), id)).Between(0, 5);
    return Value::OfIndex(MakeNumber(id, value, /*is_size=*/false));
  }
  const Shape sizes = *shape;
  return Value(*std::move(shape), [=, this](Index index) {
    return MakeElement(type, Mix(id, Linearize(index, sizes)), may_be_poison);
  });
}

}  // namespace canon::check
