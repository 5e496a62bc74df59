// The float ops of arith, math and the LLVM dialect, and those of TOSA that are
// the same.

#include <cmath>
#include <string>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"

namespace canon::check {
namespace {

using Doubles = llvm::ArrayRef<double>;

Semantics Arithmetic(Float (*apply)(const Float&, const Float&)) {
  return Elementwise(
      [apply](Lane& x) { return x.Computed(apply(x.real(0), x.real(1))); });
}

// Which of two zeros the result is, is left open.
Semantics NumberExtremum(Float (*apply)(const Float&, const Float&)) {
  return Elementwise([apply](Lane& x) {
    if (x.machine.options().is_source)
      x.PoisonIf(IsZero(x.real(0)) & IsZero(x.real(1)) & ~Equal(x[0], x[1]));
    return x.Computed(apply(x.real(0), x.real(1)));
  });
}

// These only touch the sign, so a NaN keeps its other bits.
Term WithSign(Lane& x, const Float& result) {
  x.is_computed = x.operands[0].is_computed;
  return result.bits;
}

Term CompareFloats(Lane& x) {
  // After "false" come the ordered predicates, and then the same six unordered.
  const int64_t predicate =
      llvm::cast<mlir::IntegerAttr>(x.node.Find("predicate")).getInt();
  const Term is_unordered = IsNan(x.real(0)) | IsNan(x.real(1));
  const Term is_less = Less(x.real(0), x.real(1));
  const Term is_greater = Less(x.real(1), x.real(0));
  const Term is_equal = ~(is_unordered | is_less | is_greater);
  const Term ordered[] = {
      Term(false),           is_equal,     is_greater,
      is_greater | is_equal, is_less,      is_less | is_equal,
      is_less | is_greater,  ~is_unordered};
  if (predicate < 8) return ordered[predicate];
  return predicate == 14
             ? is_unordered
             : is_unordered | ordered[predicate == 15 ? 7 : predicate - 7];
}

Term ConvertFloat(Lane& x) {
  constexpr Rounding kModes[] = {Rounding::NearestTiesToEven,
                                 Rounding::TowardNegative,
                                 Rounding::TowardPositive, Rounding::TowardZero,
                                 Rounding::NearestTiesToAway};
  const auto mode =
      llvm::dyn_cast_if_present<mlir::IntegerAttr>(x.node.Find("roundingmode"));
  return x.Computed(
      Convert(x.real(0), x.format(), kModes[mode ? mode.getInt() : 0]));
}

Semantics ToFloat(Sign sign) {
  return Elementwise([sign](Lane& x) {
    if (x.node.Find("nonNeg")) x.PoisonIf(IsNegative(x[0]));
    return FromInteger(x[0], sign, x.format()).bits;
  });
}

Semantics FromFloat(Sign sign) {
  return Elementwise([sign](Lane& x) {
    x.PoisonIf(~FitsInteger(x.real(0), x.width(), sign));
    return ToInteger(x.real(0), x.width(), sign);
  });
}

Semantics Rounded(Rounding rounding) {
  return Elementwise(
      [rounding](Lane& x) {
        return x.Computed(RoundToIntegral(x.real(0), rounding));
      },
      {.needs_floats = true});
}

void DefineLibraryFunctions(SemanticsTable& table) {
  using Unary = double (*)(double);
  const std::pair<const char*, Unary> unary[] = {{"acos", std::acos},
                                                 {"acosh", std::acosh},
                                                 {"asin", std::asin},
                                                 {"asinh", std::asinh},
                                                 {"atan", std::atan},
                                                 {"atanh", std::atanh},
                                                 {"cbrt", std::cbrt},
                                                 {"cos", std::cos},
                                                 {"cosh", std::cosh},
                                                 {"erf", std::erf},
                                                 {"erfc", std::erfc},
                                                 {"exp", std::exp},
                                                 {"exp2", std::exp2},
                                                 {"expm1", std::expm1},
                                                 {"log", std::log},
                                                 {"log10", std::log10},
                                                 {"log1p", std::log1p},
                                                 {"log2", std::log2},
                                                 {"sin", std::sin},
                                                 {"sinh", std::sinh},
                                                 {"sqrt", std::sqrt},
                                                 {"tan", std::tan},
                                                 {"tanh", std::tanh},
                                                 {"rsqrt", [](double x) { return 1 / std::sqrt(x); }}};
  for (const auto& [name, function] : unary) {
    const Semantics semantics = Elementwise(
        [name, function](Lane& x) {
          return x.Computed(Call(name, x.real(0), [&](Doubles each) {
            return function(each[0]);
          }));
        },
        {.is_inexact = true, .needs_floats = true});
    for (const std::string dialect : {"math.", "llvm.intr.", "tosa."})
      table[dialect + name] = semantics;
  }
  table["math.sincos"] = Elementwise(
      [](Lane& x) {
        return x.Computed(
            x.result == 0 ? Call("sin", x.real(0),
                                 [](Doubles each) { return std::sin(each[0]); })
                          : Call("cos", x.real(0), [](Doubles each) {
                              return std::cos(each[0]);
                            }));
      },
      {.is_inexact = true});
  Define(table, {"math.atan2", "llvm.intr.atan2"},
         Elementwise(
             [](Lane& x) {
               return x.Computed(Call(
                   "atan2", {x.real(0), x.real(1)},
                   [](Doubles each) { return std::atan2(each[0], each[1]); }));
             },
             {.is_inexact = true}));
  const auto power = [](Lane& x, const Float& exponent) {
    return x.Computed(Call("pow", {x.real(0), exponent}, [](Doubles each) {
      return std::pow(each[0], each[1]);
    }));
  };
  Define(table, {"math.powf", "llvm.intr.pow", "tosa.pow"},
         Elementwise(
             [power](Lane& x) { return power(x, x.real(1)); },
             {.is_inexact = true, .broadcasts = true, .needs_floats = true}));
  Define(table, {"math.fpowi", "llvm.intr.powi"},
         Elementwise(
             [power](Lane& x) {
               return power(x, FromInteger(x[1], Sign::kSigned,
                                           llvm::APFloat::IEEEdouble()));
             },
             {.is_inexact = true}));
}

}  // namespace

void DefineFloats(SemanticsTable& table) {
  DefineLibraryFunctions(table);
  Define(table, {"arith.addf", "llvm.fadd"}, Arithmetic(operator+));
  Define(table, {"arith.subf", "llvm.fsub"}, Arithmetic(operator-));
  Define(table, {"arith.mulf", "llvm.fmul"}, Arithmetic(operator*));
  Define(table, {"arith.divf", "llvm.fdiv"}, Arithmetic(operator/));
  Define(table, {"arith.remf", "llvm.frem"}, Arithmetic(Remainder));
  Define(table, {"arith.maximumf", "llvm.intr.maximum"}, Arithmetic(Maximum));
  Define(table, {"arith.minimumf", "llvm.intr.minimum"}, Arithmetic(Minimum));
  Define(table, {"arith.maxnumf", "llvm.intr.maxnum"},
         NumberExtremum(MaximumNumber));
  Define(table, {"arith.minnumf", "llvm.intr.minnum"},
         NumberExtremum(MinimumNumber));
  const auto fused = [](Lane& x) {
    return x.Computed(FusedMultiplyAdd(x.real(0), x.real(1), x.real(2)));
  };
  Define(table, {"math.fma", "llvm.intr.fma"}, Elementwise(fused));
  // These lower to an op that may or may not round the product.
  Define(table, {"vector.fma", "llvm.intr.fmuladd"},
         Elementwise(fused, {.is_inexact = true}));
  table["math.clampf"] = Elementwise([](Lane& x) {
    x.PoisonIf(Less(x.real(2), x.real(1)));
    return x.Computed(Maximum(Minimum(x.real(0), x.real(2)), x.real(1)));
  });

  Define(table, {"arith.negf", "llvm.fneg"},
         Elementwise([](Lane& x) { return WithSign(x, -x.real(0)); }));
  Define(table, {"math.absf", "llvm.intr.fabs"},
         Elementwise([](Lane& x) { return WithSign(x, Abs(x.real(0))); }));
  Define(
      table, {"math.copysign", "llvm.intr.copysign"}, Elementwise([](Lane& x) {
        return WithSign(
            x, Select(IsNegative(x.Bits(1)), -Abs(x.real(0)), Abs(x.real(0))));
      }));

  Define(table, {"math.ceil", "llvm.intr.ceil", "tosa.ceil"},
         Rounded(Rounding::TowardPositive));
  Define(table, {"math.floor", "llvm.intr.floor", "tosa.floor"},
         Rounded(Rounding::TowardNegative));
  Define(table, {"math.trunc", "llvm.intr.trunc"},
         Rounded(Rounding::TowardZero));
  Define(table, {"math.round", "llvm.intr.round"},
         Rounded(Rounding::NearestTiesToAway));
  Define(table,
         {"math.roundeven", "llvm.intr.roundeven", "llvm.intr.rint",
          "llvm.intr.nearbyint"},
         Rounded(Rounding::NearestTiesToEven));

  Define(table, {"arith.cmpf", "llvm.fcmp"}, Elementwise(CompareFloats));
  table["math.isnan"] = Elementwise([](Lane& x) { return IsNan(x.real(0)); });
  table["math.isinf"] =
      Elementwise([](Lane& x) { return IsInfinite(x.real(0)); });
  table["math.isfinite"] = Elementwise(
      [](Lane& x) { return ~IsNan(x.real(0)) & ~IsInfinite(x.real(0)); });
  table["math.isnormal"] =
      Elementwise([](Lane& x) { return IsNormal(x.real(0)); });

  Define(table, {"arith.extf", "arith.truncf", "llvm.fpext", "llvm.fptrunc"},
         Elementwise(ConvertFloat));
  Define(table, {"arith.sitofp", "llvm.sitofp"}, ToFloat(Sign::kSigned));
  Define(table, {"arith.uitofp", "llvm.uitofp"}, ToFloat(Sign::kUnsigned));
  Define(table, {"arith.fptosi", "llvm.fptosi"}, FromFloat(Sign::kSigned));
  Define(table, {"arith.fptoui", "llvm.fptoui"}, FromFloat(Sign::kUnsigned));
}

}  // namespace canon::check
