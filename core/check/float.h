// IEEE 754 arithmetic on terms, in any of LLVM's formats.
//
// Known operands go through APFloat, and only library functions through the
// host's doubles. The bits of a NaN result are arbitrary.

#ifndef CANON_CORE_CHECK_FLOAT_H_
#define CANON_CORE_CHECK_FLOAT_H_

#include "core/check/term.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon::check {

using Format = llvm::fltSemantics;
using Rounding = llvm::RoundingMode;

struct Float {
  static Float Of(const Format& format, double value);
  static Float Of(const llvm::APFloat& value) {
    return {&value.getSemantics(), Term(value.bitcastToAPInt())};
  }

  // The bits must be known for these two.
  llvm::APFloat known() const { return {*format, bits.bits()}; }
  double ToDouble() const;

  const Format* format;
  Term bits;
};

// Returns whether every result has a place in the format. One that lacks NaN
// or zero can only be converted from.
bool HasArithmetic(const Format& format);

// Returns whether the format has IEEE 754's layout and special values.
bool IsIeee(const Format& format);

Term IsNan(const Float& a);
Term IsInfinite(const Float& a);
Term IsZero(const Float& a);
Term IsNormal(const Float& a);
Term IsNegative(const Float& a);

// Both are false if an operand is NaN.
Term Less(const Float& a, const Float& b);
Term Equal(const Float& a, const Float& b);

Float operator-(const Float& a);
Float operator+(const Float& a, const Float& b);
Float operator-(const Float& a, const Float& b);
Float operator*(const Float& a, const Float& b);
Float operator/(const Float& a, const Float& b);
Float Remainder(const Float& a, const Float& b);
Float FusedMultiplyAdd(const Float& a, const Float& b, const Float& c);
Float Abs(const Float& a);
Float Select(const Term& condition, const Float& then, const Float& otherwise);
Float RoundToIntegral(const Float& a, Rounding rounding);

// These return NaN if an operand is, and take -0 to be less than +0.
Float Maximum(const Float& a, const Float& b);
Float Minimum(const Float& a, const Float& b);
// These return the other operand if one is NaN.
Float MaximumNumber(const Float& a, const Float& b);
Float MinimumNumber(const Float& a, const Float& b);

Float Convert(const Float& a, const Format& to,
              Rounding rounding = Rounding::NearestTiesToEven);
Float FromInteger(const Term& a, Sign sign, const Format& to);
// This rounds toward zero. The result is arbitrary unless it fits.
Term ToInteger(const Float& a, unsigned width, Sign sign);
Term FitsInteger(const Float& a, unsigned width, Sign sign);

// Applies a library function. Its name, which must outlive the result, is all
// that the solver knows of it.
Float Call(llvm::StringRef name, llvm::ArrayRef<Float> operands,
           llvm::function_ref<double(llvm::ArrayRef<double>)> function);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_FLOAT_H_
