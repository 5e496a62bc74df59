// The integer ops of arith, index, math and the LLVM dialect. An index has 64
// bits.

#include <string>
#include <utility>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "mlir/IR/TypeUtilities.h"

namespace canon::check {
namespace {

constexpr Sign kSigned = Sign::kSigned;
constexpr Sign kUnsigned = Sign::kUnsigned;

// The LLVM dialect keeps these flags as a number.
bool PromisesNoWrap(const Lane& x, Sign sign) {
  if (const auto flags = llvm::dyn_cast_if_present<mlir::IntegerAttr>(
          x.node.Find("overflowFlags")))
    return flags.getValue()[sign == kSigned ? 0 : 1];
  return x.node.Says("overflowFlags", sign == kSigned ? "nsw" : "nuw");
}

bool HasFlag(const Lane& x, llvm::StringRef name) {
  const mlir::Attribute flag = x.node.Find(name);
  const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(flag);
  return number ? !number.getValue().isZero() : flag != nullptr;
}

using Operator = Term (*)(const Term&, const Term&);

// Returns the result at a width where it cannot wrap.
Term Widely(const Lane& x, Operator apply, Sign sign) {
  const unsigned width = x[0].width();
  const unsigned wide =
      apply == static_cast<Operator>(operator*) ? 2 * width : width + 1;
  return apply(Resize(x[0], wide, sign), Resize(x[1], wide, sign));
}

Semantics Wrapping(Operator apply) {
  return Elementwise([apply](Lane& x) {
    for (const Sign sign : {kSigned, kUnsigned}) {
      if (PromisesNoWrap(x, sign))
        x.PoisonIf(~Fits(Widely(x, apply, sign), x.width(), sign));
    }
    return apply(x[0], x[1]);
  });
}

Semantics Saturating(Operator apply, Sign sign) {
  return Elementwise([=](Lane& x) {
    const Term exact = Widely(x, apply, sign);
    const Term most = Term::Largest(x.width(), sign);
    const Term is_low = sign == kSigned
                            ? IsNegative(exact)
                            : Term(apply == static_cast<Operator>(operator-));
    return Select(Fits(exact, x.width(), sign), apply(x[0], x[1]),
                  Select(is_low, ~most, most));
  });
}

Semantics Division(Sign sign, std::function<Term(Lane&)> divide) {
  return Elementwise(
      [sign, divide = std::move(divide)](Lane& x) {
        x.Require(~x.operands[1].poison & ~IsZero(x[1]));
        if (sign == kSigned) {
          const Term overflows =
              Equal(x[0], Term(llvm::APInt::getSignedMinValue(x.width()))) &
              IsZero(~x[1]);
          // Arith documents only a zero divisor as undefined for its remainder,
          // but lowers it to one that overflows.
          if (x.node.name() != "arith.remsi" || x.machine.options().is_source)
            x.Require(x.operands[0].poison | ~overflows);
        }
        if (HasFlag(x, "isExact"))
          x.PoisonIf(~IsZero(Remainder(x[0], x[1], sign)));
        return divide(x);
      },
      {.is_total = false});
}

void PoisonIfShiftedOut(Lane& x) {
  x.PoisonIf(Less(Term::Of(x.width(), x.width() - 1), x[1], kUnsigned));
}

Semantics RightShift(Sign sign) {
  return Elementwise([sign](Lane& x) {
    PoisonIfShiftedOut(x);
    Term result = ShiftRight(x[0], x[1], sign);
    if (HasFlag(x, "isExact"))
      x.PoisonIf(~Equal(ShiftLeft(result, x[1]), x[0]));
    return result;
  });
}

Term LeftShift(Lane& x) {
  PoisonIfShiftedOut(x);
  Term result = ShiftLeft(x[0], x[1]);
  for (const Sign sign : {kSigned, kUnsigned}) {
    if (PromisesNoWrap(x, sign))
      x.PoisonIf(~Equal(ShiftRight(result, x[1], sign), x[0]));
  }
  return result;
}

Semantics SaturatingShift(Sign sign) {
  return Elementwise([sign](Lane& x) {
    PoisonIfShiftedOut(x);
    const Term result = ShiftLeft(x[0], x[1]);
    const Term most = Term::Largest(x.width(), sign);
    return Select(
        Equal(ShiftRight(result, x[1], sign), x[0]), result,
        Select(Term(sign == kSigned) & IsNegative(x[0]), ~most, most));
  });
}

Term FunnelShift(Lane& x, bool is_left) {
  const unsigned width = x.width();
  const Term count = Resize(Remainder(x[2], Term::Of(width, width), kUnsigned),
                            2 * width, kUnsigned);
  const Term both = Concat(x[0], x[1]);
  return is_left ? Extract(ShiftLeft(both, count), width, width)
                 : Extract(ShiftRight(both, count, kUnsigned), 0, width);
}

Term CompareIntegers(Lane& x) {
  constexpr llvm::StringLiteral kPredicates[] = {
      "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};
  const auto number =
      llvm::dyn_cast_if_present<mlir::IntegerAttr>(x.node.Find("predicate"));
  const llvm::StringRef predicate =
      number ? kPredicates[number.getInt()]
             : *llvm::find_if(kPredicates, [&](llvm::StringRef each) {
                 return x.node.Says("pred", each);
               });
  if (predicate.size() == 2)
    return predicate == "eq" ? Equal(x[0], x[1]) : ~Equal(x[0], x[1]);
  const Sign sign = predicate[0] == 's' ? kSigned : kUnsigned;
  if (predicate.ends_with("lt")) return Less(x[0], x[1], sign);
  if (predicate.ends_with("gt")) return Less(x[1], x[0], sign);
  return predicate.ends_with("le") ? ~Less(x[1], x[0], sign)
                                   : ~Less(x[0], x[1], sign);
}

Semantics Cast(Sign sign) {
  return Elementwise([sign](Lane& x) {
    for (const Sign each : {kSigned, kUnsigned}) {
      if (PromisesNoWrap(x, each)) x.PoisonIf(~Fits(x[0], x.width(), each));
    }
    if (HasFlag(x, "nonNeg")) x.PoisonIf(IsNegative(x[0]));
    return Resize(x[0], x.width(), sign);
  });
}

// We do not model a cast of a memref, or one that regroups a vector's bits.
Semantics OfValuesOnly(const Semantics& semantics) {
  Semantics result = semantics;
  result.execute = [execute = semantics.execute](Instruction& op) {
    const bool changes_shape = mlir::failed(
        mlir::verifyCompatibleShape(op.OperandType(0), op.ResultType()));
    op[0].view() != nullptr || changes_shape ? op.ReturnUninterpreted()
                                             : execute(op);
  };
  return result;
}

// Puts the groups of `bits` bits in the opposite order.
Term Reverse(const Term& a, unsigned bits) {
  Term result = Extract(a, 0, bits);
  for (unsigned low = bits; low < a.width(); low += bits)
    result = Concat(result, Extract(a, low, bits));
  return result;
}

Term CountZeros(Lane& x, const Term& bits) {
  if (HasFlag(x, "is_zero_poison")) x.PoisonIf(IsZero(bits));
  return CountLeadingZeros(bits);
}

Term CountOnes(Lane& x) {
  Term count = Term::Of(x.width(), 0);
  for (unsigned bit = 0; bit < x.width(); ++bit)
    count = count + Resize(Extract(x[0], bit, 1), x.width(), kUnsigned);
  return count;
}

Term IntegerPower(Lane& x) {
  const Term one = Term::Of(x.width(), 1);
  x.Require(x.poison | ~(IsZero(x[0]) & IsNegative(x[1])));
  Term power = one;
  Term square = x[0];
  for (unsigned bit = 0; bit < x.width(); ++bit, square = square * square)
    power = Select(Extract(x[1], bit, 1), power * square, power);
  // Only 1 and -1 have an inverse that does not round to 0.
  return Select(IsNegative(x[1]) & ~Equal(x[0], one) & ~IsZero(~x[0]),
                Term::Of(x.width(), 0), power);
}

void SelectValue(Instruction& op) {
  static const Semantics& lanes =
      *new Semantics(Elementwise(SelectLane, {.takes_any_type = true}));
  const bool is_whole = op[0].rank() == 0 && (op[1].view() != nullptr ||
                                              op[1].shape() != op[2].shape());
  if (!is_whole) return lanes.execute(op);
  op.Return(op[op.machine().Decide(op[0].scalar()) ? 1 : 2]);
}

Semantics Extended(Operator apply, Sign sign) {
  return Elementwise([=](Lane& x) {
    return Extract(Widely(x, apply, sign), x.result * x[0].width(), x.width());
  });
}

void DefineDivisions(SemanticsTable& table) {
  Define(
      table, {"arith.divsi", "index.divs", "llvm.sdiv"},
      Division(kSigned, [](Lane& x) { return Divide(x[0], x[1], kSigned); }));
  Define(table, {"arith.divui", "index.divu", "llvm.udiv"},
         Division(kUnsigned,
                  [](Lane& x) { return Divide(x[0], x[1], kUnsigned); }));
  Define(table, {"arith.remsi", "index.rems", "llvm.srem"},
         Division(kSigned,
                  [](Lane& x) { return Remainder(x[0], x[1], kSigned); }));
  Define(table, {"arith.remui", "index.remu", "llvm.urem"},
         Division(kUnsigned,
                  [](Lane& x) { return Remainder(x[0], x[1], kUnsigned); }));
  Define(table, {"arith.ceildivsi", "index.ceildivs"},
         Division(kSigned,
                  [](Lane& x) { return CeilDivide(x[0], x[1], kSigned); }));
  Define(table, {"arith.ceildivui", "index.ceildivu"},
         Division(kUnsigned,
                  [](Lane& x) { return CeilDivide(x[0], x[1], kUnsigned); }));
  Define(table, {"arith.floordivsi", "index.floordivs"},
         Division(kSigned, [](Lane& x) { return FloorDivide(x[0], x[1]); }));
}

void DefineBitOps(SemanticsTable& table) {
  Define(table, {"arith.andi", "index.and", "llvm.and"},
         Elementwise([](Lane& x) { return x[0] & x[1]; }));
  Define(table, {"arith.xori", "index.xor", "llvm.xor"},
         Elementwise([](Lane& x) { return x[0] ^ x[1]; }));
  Define(table, {"arith.ori", "index.or", "llvm.or"}, Elementwise([](Lane& x) {
           if (HasFlag(x, "isDisjoint")) x.PoisonIf(~IsZero(x[0] & x[1]));
           return x[0] | x[1];
         }));
  Define(table, {"arith.shli", "index.shl", "llvm.shl"},
         Elementwise(LeftShift));
  Define(table, {"arith.shrsi", "index.shrs", "llvm.ashr"},
         RightShift(kSigned));
  Define(table, {"arith.shrui", "index.shru", "llvm.lshr"},
         RightShift(kUnsigned));
  Define(table, {"math.ctlz", "llvm.intr.ctlz"},
         Elementwise([](Lane& x) { return CountZeros(x, x[0]); }));
  Define(table, {"math.cttz", "llvm.intr.cttz"},
         Elementwise([](Lane& x) { return CountZeros(x, Reverse(x[0], 1)); }));
  Define(table, {"math.ctpop", "llvm.intr.ctpop"}, Elementwise(CountOnes));
  table["llvm.intr.bitreverse"] =
      Elementwise([](Lane& x) { return Reverse(x[0], 1); });
  table["llvm.intr.bswap"] =
      Elementwise([](Lane& x) { return Reverse(x[0], 8); });
  table["llvm.intr.fshl"] =
      Elementwise([](Lane& x) { return FunnelShift(x, /*is_left=*/true); });
  table["llvm.intr.fshr"] =
      Elementwise([](Lane& x) { return FunnelShift(x, /*is_left=*/false); });
}

}  // namespace

void DefineIntegers(SemanticsTable& table) {
  DefineDivisions(table);
  DefineBitOps(table);
  Define(table, {"arith.addi", "index.add", "llvm.add"}, Wrapping(operator+));
  Define(table, {"arith.subi", "index.sub", "llvm.sub"}, Wrapping(operator-));
  Define(table, {"arith.muli", "index.mul", "llvm.mul"}, Wrapping(operator*));
  table["arith.addui_extended"] = Extended(operator+, kUnsigned);
  table["arith.mulsi_extended"] = Extended(operator*, kSigned);
  table["arith.mului_extended"] = Extended(operator*, kUnsigned);
  table["llvm.intr.sadd.sat"] = Saturating(operator+, kSigned);
  table["llvm.intr.uadd.sat"] = Saturating(operator+, kUnsigned);
  table["llvm.intr.ssub.sat"] = Saturating(operator-, kSigned);
  table["llvm.intr.usub.sat"] = Saturating(operator-, kUnsigned);
  for (const auto& [letter, sign] :
       {std::pair("s", kSigned), std::pair("u", kUnsigned)}) {
    const std::string prefix = std::string("llvm.intr.") + letter;
    table[prefix + "shl.sat"] = SaturatingShift(sign);
    table[prefix + "cmp"] = Elementwise([sign](Lane& x) {
      return Resize(Less(x[1], x[0], sign), x.width(), kUnsigned) -
             Resize(Less(x[0], x[1], sign), x.width(), kUnsigned);
    });
  }
  Define(table, {"llvm.intr.expect", "llvm.intr.expect.with.probability"},
         Elementwise([](Lane& x) { return x[0]; }));
  table["math.ipowi"] = Elementwise(IntegerPower, {.is_total = false});
  Define(table, {"math.absi", "llvm.intr.abs"}, Elementwise([](Lane& x) {
           if (HasFlag(x, "is_int_min_poison"))
             x.PoisonIf(IsNegative(x[0] & -x[0]));
           return Select(IsNegative(x[0]), -x[0], x[0]);
         }));

  Define(table, {"arith.maxsi", "index.maxs", "llvm.intr.smax"},
         Elementwise([](Lane& x) { return Max(x[0], x[1], kSigned); }));
  Define(table, {"arith.maxui", "index.maxu", "llvm.intr.umax"},
         Elementwise([](Lane& x) { return Max(x[0], x[1], kUnsigned); }));
  Define(table, {"arith.minsi", "index.mins", "llvm.intr.smin"},
         Elementwise([](Lane& x) { return Min(x[0], x[1], kSigned); }));
  Define(table, {"arith.minui", "index.minu", "llvm.intr.umin"},
         Elementwise([](Lane& x) { return Min(x[0], x[1], kUnsigned); }));
  Define(table, {"arith.cmpi", "index.cmp", "llvm.icmp"},
         Elementwise(CompareIntegers));
  Define(table, {"arith.select", "llvm.select"},
         {.execute = SelectValue, .is_total = true});

  Define(table,
         {"arith.extsi", "arith.trunci", "arith.index_cast", "index.casts",
          "llvm.sext", "llvm.trunc"},
         OfValuesOnly(Cast(kSigned)));
  Define(table,
         {"arith.extui", "arith.index_castui", "index.castu", "llvm.zext"},
         OfValuesOnly(Cast(kUnsigned)));
  Define(table, {"arith.bitcast", "llvm.bitcast", "tensor.bitcast"},
         OfValuesOnly(Elementwise([](Lane& x) { return x.Bits(0); })));
  table["builtin.unrealized_conversion_cast"] = {
      .execute =
          [](Instruction& op) {
            const Node& node = op.node();
            const bool keeps_value =
                node.operands.size() == 1 && node.results.size() == 1 &&
                AreInterchangeable(op.OperandType(0), op.ResultType());
            keeps_value ? op.Return(op[0]) : op.ReturnUninterpreted();
          },
      .is_total = true};
  // Any value would be right for poison, so none is held against the target.
  table["llvm.freeze"] = Elementwise(
      [](Lane& x) {
        if (x.machine.inputs().is_symbolic() && !x.poison.is_false())
          x.machine.GiveUp();
        if (!x.machine.options().is_source) x.poison = Term(false);
        return x[0];
      },
      {.takes_any_type = true});
}

}  // namespace canon::check
