// TOSA's elementwise ops, by its specification. Those on quantized types are
// uninterpreted, and floats.cc has the library functions.

#include <cmath>
#include <utility>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

Semantics Tosa(LaneFunction function) {
  return Elementwise(std::move(function), {.broadcasts = true});
}

Sign SignOf(const Variable& variable) {
  const mlir::Type type = mlir::getElementTypeOrSelf(variable.type);
  return type.isUnsignedInteger() || type.isInteger(1) ? Sign::kUnsigned
                                                       : Sign::kSigned;
}

// An integer that overflows makes the result unpredictable, so nothing is held
// against a target that wraps.
Term Narrowed(Lane& x, const Term& exact) {
  if (x.machine.options().is_source)
    x.PoisonIf(~Fits(exact, x.width(), Sign::kSigned));
  return Extract(exact, 0, x.width());
}

Term Wide(const Term& a) { return Resize(a, 128, Sign::kSigned); }

// A bad operand makes the result unpredictable too, and no more than that.
void Expect(Lane& x, const Term& truth) { x.PoisonIf(~truth); }

Term Multiply(Lane& x) {
  if (x.has_floats()) return x.Computed(x.real(0) * x.real(1));
  const Term product = Wide(x[0]) * Wide(x[1]);
  const Term shift = Wide(x[2]);
  const Term one = Term::Of(128, 1);
  Expect(x, Less(shift, Term::Of(128, 64), Sign::kUnsigned));
  if (shift.is_false())
    return Resize(x[0], x.width(), Sign::kSigned) *
           Resize(x[1], x.width(), Sign::kSigned);
  const Term rounded =
      ShiftRight(product + ShiftLeft(one, shift - one), shift, Sign::kSigned);
  return Narrowed(
      x, Select(IsZero(shift), Wide(Extract(product, 0, x.width())), rounded));
}

Term Negate(Lane& x) {
  if (x.has_floats()) return x.Computed(-x.real(0));
  const Term most = Wide(Term::Largest(x.width(), Sign::kSigned));
  const Term exact = Wide(x[1]) - Wide(x[0]) + Wide(x[2]);
  // Narrower ones are negated in 32 bits, and then clipped.
  return Narrowed(x, x.width() < 32 ? Max(Min(exact, most, Sign::kSigned),
                                          ~most, Sign::kSigned)
                                    : exact);
}

Term TosaExtremum(Lane& x, bool is_max, const Term& a, const Term& b) {
  if (!x.has_floats())
    return (is_max ? Max : Min)(a, b, SignOf(x.node.operands[0]));
  const Float p = {&x.format(), a};
  const Float q = {&x.format(), b};
  // Of two zeros, either may be the result.
  if (x.machine.options().is_source)
    x.PoisonIf(IsZero(p) & IsZero(q) & ~Equal(a, b));
  if (x.node.Says("nan_mode", "IGNORE"))
    return x.Computed(is_max ? MaximumNumber(p, q) : MinimumNumber(p, q));
  return x.Computed(is_max ? Maximum(p, q) : Minimum(p, q));
}

Term Clamp(Lane& x) {
  const auto bound = [&](llvm::StringRef name) {
    if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(x.node.Find(name)))
      return Convert(Float::Of(real.getValue()), x.format()).bits;
    return Term(llvm::cast<mlir::IntegerAttr>(x.node.Find(name))
                    .getValue()
                    .sextOrTrunc(x.width()));
  };
  return TosaExtremum(x, /*is_max=*/false,
                      TosaExtremum(x, /*is_max=*/true, x[0], bound("min_val")),
                      bound("max_val"));
}

Term TosaCast(Lane& x) {
  const Sign from = SignOf(x.node.operands[0]);
  if (FormatOf(x.node.results[0].type) != nullptr)
    return x.has_floats() ? x.Computed(Convert(x.real(0), x.format()))
                          : FromInteger(x[0], from, x.format()).bits;
  if (x.width() == 1)
    return x.has_floats() ? ~IsZero(x.real(0)) : ~IsZero(x[0]);
  if (!x.has_floats()) return Resize(x[0], x.width(), from);
  const Sign to = SignOf(x.node.results[0]);
  const Float whole = RoundToIntegral(x.real(0), Rounding::NearestTiesToEven);
  const Term most = Term::Largest(x.width(), to);
  Expect(x, ~IsNan(whole));
  return Select(FitsInteger(whole, x.width(), to),
                ToInteger(whole, x.width(), to),
                Select(IsNegative(whole), ~most, most));
}

Semantics TosaShift(std::function<Term(Lane&)> shift) {
  return Tosa([shift = std::move(shift)](Lane& x) {
    Expect(x, Less(x[1], Term::Of(x.width(), x.width()), Sign::kUnsigned));
    return shift(x);
  });
}

Term ArithmeticShift(Lane& x) {
  const Term one = Term::Of(x.width(), 1);
  const Term rounds = Term(x.node.Says("round", "true")) & ~IsZero(x[1]);
  return ShiftRight(x[0], x[1], Sign::kSigned) +
         Select(rounds, ShiftRight(x[0], x[1] - one, Sign::kSigned) & one,
                Term::Of(x.width(), 0));
}

Term IsGreater(Lane& x, size_t a, size_t b) {
  return x.has_floats() ? Less(x.real(b), x.real(a))
                        : Less(x[b], x[a], SignOf(x.node.operands[0]));
}

Term IsSameNumber(Lane& x) {
  return x.has_floats() ? Equal(x.real(0), x.real(1)) : Equal(x[0], x[1]);
}

// A table for 16 bits interpolates, and is left uninterpreted.
void LookUp(Instruction& op) {
  constexpr int64_t kEntries = 256;
  if (!mlir::getElementTypeOrSelf(op.OperandType(0)).isSignlessInteger(8) ||
      op[1].rank() != 1 || op[1].size() != kEntries)
    return op.ReturnUninterpreted();
  if (op.machine().inputs().is_symbolic()) return op.GiveUp();
  op.Return(Shape(op[0].shape()), [keys = op[0], table = op[1]](Index index) {
    const Scalar key = keys.At(index);
    Scalar entry = table.At(key.bits.bits().getSExtValue() + kEntries / 2);
    entry.poison = entry.poison | key.poison;
    return entry;
  });
}

}  // namespace

void DefineTosa(SemanticsTable& table) {
  table["tosa.add"] = Tosa([](Lane& x) {
    return x.has_floats() ? x.Computed(x.real(0) + x.real(1))
                          : Narrowed(x, Wide(x[0]) + Wide(x[1]));
  });
  table["tosa.sub"] = Tosa([](Lane& x) {
    return x.has_floats() ? x.Computed(x.real(0) - x.real(1))
                          : Narrowed(x, Wide(x[0]) - Wide(x[1]));
  });
  table["tosa.mul"] = Tosa(Multiply);
  table["tosa.negate"] = Tosa(Negate);
  table["tosa.abs"] = Tosa([](Lane& x) {
    return x.has_floats()
               ? x.Computed(Abs(x.real(0)))
               : Narrowed(x, Select(IsNegative(x[0]), -Wide(x[0]), Wide(x[0])));
  });
  table["tosa.intdiv"] = Tosa([](Lane& x) {
    const Term has_quotient =
        ~IsZero(x[1]) & ~(IsNegative(x[0] & -x[0]) & IsZero(~x[1]));
    // The lowering traps.
    if (x.machine.options().is_source) x.machine.Require(has_quotient);
    Expect(x, has_quotient);
    return Divide(x[0], x[1], Sign::kSigned);
  });
  table["tosa.maximum"] = Tosa(
      [](Lane& x) { return TosaExtremum(x, /*is_max=*/true, x[0], x[1]); });
  table["tosa.minimum"] = Tosa(
      [](Lane& x) { return TosaExtremum(x, /*is_max=*/false, x[0], x[1]); });
  table["tosa.clamp"] = Tosa(Clamp);
  table["tosa.cast"] = Tosa(TosaCast);
  table["tosa.select"] =
      Elementwise(SelectLane, {.broadcasts = true, .takes_any_type = true});

  table["tosa.equal"] = Tosa(IsSameNumber);
  table["tosa.greater"] = Tosa([](Lane& x) { return IsGreater(x, 0, 1); });
  table["tosa.greater_equal"] =
      Tosa([](Lane& x) { return IsGreater(x, 0, 1) | IsSameNumber(x); });

  Define(table, {"tosa.bitwise_and", "tosa.logical_and"},
         Tosa([](Lane& x) { return x[0] & x[1]; }));
  Define(table, {"tosa.bitwise_or", "tosa.logical_or"},
         Tosa([](Lane& x) { return x[0] | x[1]; }));
  Define(table, {"tosa.bitwise_xor", "tosa.logical_xor"},
         Tosa([](Lane& x) { return x[0] ^ x[1]; }));
  Define(table, {"tosa.bitwise_not", "tosa.logical_not"},
         Tosa([](Lane& x) { return ~x[0]; }));
  table["tosa.clz"] = Tosa([](Lane& x) { return CountLeadingZeros(x[0]); });
  table["tosa.logical_left_shift"] =
      TosaShift([](Lane& x) { return ShiftLeft(x[0], x[1]); });
  table["tosa.logical_right_shift"] = TosaShift(
      [](Lane& x) { return ShiftRight(x[0], x[1], Sign::kUnsigned); });
  table["tosa.arithmetic_right_shift"] = TosaShift(ArithmeticShift);

  table["tosa.table"] = {.execute = LookUp, .is_total = true};
  table["tosa.reciprocal"] = Elementwise(
      [](Lane& x) { return x.Computed(Float::Of(x.format(), 1) / x.real(0)); },
      {.is_inexact = true, .needs_floats = true});
  table["tosa.sigmoid"] = Elementwise(
      [](Lane& x) {
        return x.Computed(
            Call("sigmoid", x.real(0), [](llvm::ArrayRef<double> each) {
              return 1 / (1 + std::exp(-each[0]));
            }));
      },
      {.is_inexact = true, .needs_floats = true});
}

}  // namespace canon::check
