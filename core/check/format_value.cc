#include "core/check/format_value.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/BuiltinTypes.h"

namespace canon::check {
namespace {

std::string FormatFloat(const Float& number) {
  const llvm::APFloat value = number.known();
  if (value.isNaN()) return "nan";
  if (value.isInfinity()) return value.isNegative() ? "-inf" : "inf";
  llvm::SmallString<32> text;
  value.toString(text, /*FormatPrecision=*/0, /*FormatMaxPadding=*/6);
  return std::string(text) +
         (text.find_first_of(".E") == llvm::StringRef::npos ? ".0" : "");
}

std::string JoinNumbers(Index numbers, llvm::StringRef separator) {
  return llvm::join(
      llvm::map_range(numbers,
                      [](int64_t each) { return std::to_string(each); }),
      separator);
}

}  // namespace

std::string FormatScalar(const Scalar& scalar, mlir::Type type) {
  if (scalar.poison.is_true()) return "poison";
  const unsigned width = scalar.bits.width();
  const Format* format = FormatOf(type);
  if (format == nullptr && width == 1)
    return scalar.bits.is_true() ? "true" : "false";
  if (format == nullptr)
    return llvm::toString(scalar.bits.bits(), 10, /*Signed=*/true);
  if (width == llvm::APFloat::semanticsSizeInBits(*format))
    return FormatFloat({format, scalar.bits});
  return "(" + FormatFloat({format, Extract(scalar.bits, 0, width / 2)}) +
         ", " +
         FormatFloat({format, Extract(scalar.bits, width / 2, width / 2)}) +
         ")";
}

std::string FormatValue(const Value& value, mlir::Type type) {
  constexpr int64_t kMaxShown = 16;
  if (value.rank() == 0) return FormatScalar(value.scalar(), type);
  std::vector<std::string> elements;
  ForEachIndex(value.shape(), [&](Index index) {
    const bool has_room = std::ssize(elements) < kMaxShown;
    elements.push_back(has_room ? FormatScalar(value.At(index), type) : "...");
    return has_room;
  });
  const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
  const bool is_plain =
      shaped && shaped.hasStaticShape() && shaped.getShape() == value.shape();
  return "[" + llvm::join(elements, ", ") + "]" +
         (is_plain ? "" : " of shape " + JoinNumbers(value.shape(), "x"));
}

std::string FormatIndex(Index index) {
  return "[" + JoinNumbers(index, ", ") + "]";
}

}  // namespace canon::check
