#include "core/check/float.h"

#include <utility>

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace canon::check {
namespace {

using llvm::APFloat;
using Kind = Expression::Kind;

constexpr Rounding kNearest = Rounding::NearestTiesToEven;

bool AreKnown(llvm::ArrayRef<Float> operands) {
  return llvm::all_of(operands,
                      [](const Float& each) { return each.bits.is_known(); });
}

Term Apply(Kind kind, llvm::StringRef name, llvm::ArrayRef<Float> operands,
           unsigned width, uint64_t parameter = 0, const Format* to = nullptr) {
  Expression expression = {.kind = kind,
                           .width = width,
                           .parameter = parameter,
                           .from = operands[0].format,
                           .to = to,
                           .name = name};
  for (const Float& each : operands) expression.operands.push_back(each.bits);
  return Term(std::move(expression));
}

Float Arithmetic(Kind kind, llvm::StringRef name,
                 llvm::ArrayRef<Float> operands, uint64_t parameter = 0) {
  const Float& first = operands[0];
  return {first.format, Apply(kind, name, operands, first.bits.width(),
                              parameter, first.format)};
}

Float Commutative(Kind kind, llvm::StringRef name, const Float& a,
                  const Float& b) {
  return a.bits.hash() <= b.bits.hash() ? Arithmetic(kind, name, {a, b})
                                        : Arithmetic(kind, name, {b, a});
}

Term SignMask(const Float& a) {
  return Term(llvm::APInt::getSignMask(a.bits.width()));
}

Term IsOne(const Float& a) {
  return Term(a.bits.is_known() && a.known().isExactlyValue(1));
}

APFloat Converted(APFloat value, const Format& to, Rounding rounding) {
  bool is_inexact = false;
  value.convert(to, rounding, &is_inexact);
  return value;
}

}  // namespace

Float Float::Of(const Format& format, double value) {
  return Of(Converted(APFloat(value), format, kNearest));
}

double Float::ToDouble() const {
  return Converted(known(), APFloat::IEEEdouble(), kNearest).convertToDouble();
}

bool HasArithmetic(const Format& format) {
  return APFloat::semanticsHasNaN(format) && APFloat::semanticsHasZero(format);
}

bool IsIeee(const Format& format) {
  return &format == &APFloat::IEEEhalf() || &format == &APFloat::BFloat() ||
         &format == &APFloat::IEEEsingle() || &format == &APFloat::IEEEdouble();
}

Term IsNan(const Float& a) {
  return a.bits.is_known() ? Term(a.known().isNaN())
                           : Apply(Kind::kIsNan, "is_nan", a, 1);
}

Term IsInfinite(const Float& a) {
  if (a.bits.is_known()) return Term(a.known().isInfinity());
  if (!IsIeee(*a.format)) return Apply(Kind::kCall, "is_infinite", a, 1);
  return Equal(Abs(a).bits, Float::Of(APFloat::getInf(*a.format)).bits);
}

Term IsZero(const Float& a) {
  if (a.bits.is_known()) return Term(a.known().isZero());
  return IsIeee(*a.format) ? IsZero(Abs(a).bits)
                           : Apply(Kind::kCall, "is_zero", a, 1);
}

Term IsNormal(const Float& a) {
  return ~IsNan(a) & ~IsInfinite(a) &
         ~Less(Abs(a), Float::Of(APFloat::getSmallestNormalized(*a.format)));
}

Term IsNegative(const Float& a) { return IsNegative(a.bits); }

Term Less(const Float& a, const Float& b) {
  if (AreKnown({a, b})) return Term(a.known() < b.known());
  return Apply(Kind::kFloatLess, "less", {a, b}, 1);
}

Term Equal(const Float& a, const Float& b) {
  return ~IsNan(a) & ~IsNan(b) & ~Less(a, b) & ~Less(b, a);
}

Float operator-(const Float& a) {
  if (a.bits.is_known()) return Float::Of(-a.known());
  if (!IsIeee(*a.format)) return Arithmetic(Kind::kCall, "negate", a);
  return {a.format, a.bits ^ SignMask(a)};
}

Float Abs(const Float& a) {
  if (a.bits.is_known()) return Float::Of(llvm::abs(a.known()));
  if (!IsIeee(*a.format)) return Arithmetic(Kind::kCall, "abs", a);
  return {a.format, a.bits & ~SignMask(a)};
}

Float operator+(const Float& a, const Float& b) {
  if (AreKnown({a, b})) return Float::Of(a.known() + b.known());
  return Commutative(Kind::kFloatAdd, "add", a, b);
}

Float operator-(const Float& a, const Float& b) { return a + -b; }

Float operator*(const Float& a, const Float& b) {
  if (AreKnown({a, b})) return Float::Of(a.known() * b.known());
  if (IsOne(a).is_true()) return b;
  return IsOne(b).is_true() ? a : Commutative(Kind::kCall, "multiply", a, b);
}

Float operator/(const Float& a, const Float& b) {
  if (AreKnown({a, b})) return Float::Of(a.known() / b.known());
  return IsOne(b).is_true() ? a : Arithmetic(Kind::kCall, "divide", {a, b});
}

Float Remainder(const Float& a, const Float& b) {
  if (!AreKnown({a, b})) return Arithmetic(Kind::kCall, "remainder", {a, b});
  APFloat result = a.known();
  result.mod(b.known());
  return Float::Of(result);
}

Float FusedMultiplyAdd(const Float& a, const Float& b, const Float& c) {
  if (!AreKnown({a, b, c})) return Arithmetic(Kind::kCall, "fma", {a, b, c});
  APFloat result = a.known();
  result.fusedMultiplyAdd(b.known(), c.known(), kNearest);
  return Float::Of(result);
}

Float Select(const Term& condition, const Float& then, const Float& otherwise) {
  return {then.format, Select(condition, then.bits, otherwise.bits)};
}

Float RoundToIntegral(const Float& a, Rounding rounding) {
  if (!a.bits.is_known())
    return Arithmetic(Kind::kRound, "round", a,
                      static_cast<uint64_t>(rounding));
  APFloat result = a.known();
  result.roundToIntegral(rounding);
  return Float::Of(result);
}

Float Maximum(const Float& a, const Float& b) {
  return Select(IsNan(b) | Less(a, b) | (Equal(a, b) & IsNegative(a)), b, a);
}

Float Minimum(const Float& a, const Float& b) {
  return Select(IsNan(b) | Less(b, a) | (Equal(a, b) & IsNegative(b)), b, a);
}

Float MaximumNumber(const Float& a, const Float& b) {
  return Select(IsNan(a), b, Select(IsNan(b), a, Maximum(a, b)));
}

Float MinimumNumber(const Float& a, const Float& b) {
  return Select(IsNan(a), b, Select(IsNan(b), a, Minimum(a, b)));
}

Float Convert(const Float& a, const Format& to, Rounding rounding) {
  if (a.bits.is_known()) return Float::Of(Converted(a.known(), to, rounding));
  return {&to, Apply(Kind::kFloatToFloat, "convert", a,
                     APFloat::semanticsSizeInBits(to),
                     static_cast<uint64_t>(rounding), &to)};
}

Float FromInteger(const Term& a, Sign sign, const Format& to) {
  if (!a.is_known()) {
    return {&to, Term({.kind = Kind::kIntToFloat,
                       .width = APFloat::semanticsSizeInBits(to),
                       .operands = {a},
                       .parameter = static_cast<uint64_t>(sign),
                       .to = &to,
                       .name = "from_integer"})};
  }
  APFloat result(to);
  result.convertFromAPInt(a.bits(), sign == Sign::kSigned, kNearest);
  return Float::Of(result);
}

Term ToInteger(const Float& a, unsigned width, Sign sign) {
  if (!a.bits.is_known())
    return Apply(Kind::kFloatToInt, "to_integer", a, width,
                 static_cast<uint64_t>(sign));
  llvm::APSInt result(width, sign == Sign::kUnsigned);
  bool is_exact = false;
  a.known().convertToInteger(result, Rounding::TowardZero, &is_exact);
  return Term(llvm::APInt(std::move(result)));
}

Term FitsInteger(const Float& a, unsigned width, Sign sign) {
  if (a.bits.is_known()) {
    llvm::APSInt result(width, sign == Sign::kUnsigned);
    bool is_exact = false;
    return Term(a.known().convertToInteger(result, Rounding::TowardZero,
                                           &is_exact) != APFloat::opInvalidOp);
  }
  if (!IsIeee(*a.format))
    return Apply(Kind::kCall, "fits_integer", a, 1,
                 2 * width + static_cast<unsigned>(sign));
  const Float whole = RoundToIntegral(a, Rounding::TowardZero);
  const int bits = static_cast<int>(width) - (sign == Sign::kSigned ? 1 : 0);
  const Float end =
      Float::Of(scalbn(APFloat::getOne(*a.format), bits, kNearest));
  const Float least = sign == Sign::kSigned ? -end : Float::Of(*a.format, 0);
  return Less(whole, end) & ~Less(whole, least) & ~IsInfinite(a);
}

Float Call(llvm::StringRef name, llvm::ArrayRef<Float> operands,
           llvm::function_ref<double(llvm::ArrayRef<double>)> function) {
  if (!AreKnown(operands)) return Arithmetic(Kind::kCall, name, operands);
  const auto doubles = llvm::map_to_vector(
      operands, [](const Float& each) { return each.ToDouble(); });
  return Float::Of(*operands[0].format, function(doubles));
}

}  // namespace canon::check
