#include "core/check/term.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/xxhash.h"

namespace canon::check {
namespace {

using Kind = Expression::Kind;

bool AreKnown(const Term& a, const Term& b) {
  return a.is_known() && b.is_known();
}

Term Binary(Kind kind, const Term& a, const Term& b,
            Sign sign = Sign::kUnsigned) {
  const bool is_test = kind == Kind::kEqual || kind == Kind::kLess;
  return Term({.kind = kind,
               .width = is_test ? 1 : a.width(),
               .operands = {a, b},
               .parameter = static_cast<uint64_t>(sign)});
}

// One order of the operands lets more terms be equal without the solver.
Term Commutative(Kind kind, const Term& a, const Term& b) {
  return a.hash() <= b.hash() ? Binary(kind, a, b) : Binary(kind, b, a);
}

uint64_t NumberOf(const llvm::fltSemantics* format) {
  return format == nullptr ? 0 : 1 + llvm::APFloat::SemanticsToEnum(*format);
}

}  // namespace

uint64_t Mix(uint64_t first, uint64_t second) {
  const uint64_t both[] = {first, second};
  return llvm::xxh3_64bits(
      llvm::ArrayRef(reinterpret_cast<const uint8_t*>(both), sizeof both));
}

Term::Term(Expression expression) {
  uint64_t hash = llvm::xxh3_64bits(expression.name);
  for (const uint64_t each :
       {static_cast<uint64_t>(expression.kind), uint64_t{expression.width},
        expression.parameter, NumberOf(expression.from),
        NumberOf(expression.to)})
    hash = Mix(hash, each);
  for (const Term& operand : expression.operands)
    hash = Mix(hash, operand.hash());
  expression.hash = hash;
  expression_ = std::make_shared<const Expression>(std::move(expression));
}

Term Term::Of(unsigned width, int64_t value) {
  return Term(llvm::APInt(64, value, /*isSigned=*/true).sextOrTrunc(width));
}

Term Term::Largest(unsigned width, Sign sign) {
  return Term(sign == Sign::kSigned ? llvm::APInt::getSignedMaxValue(width)
                                    : llvm::APInt::getMaxValue(width));
}

Term Term::Variable(unsigned width, uint64_t id) {
  return Term({.kind = Kind::kVariable, .width = width, .parameter = id});
}

unsigned Term::width() const {
  return is_known() ? bits_.getBitWidth() : expression_->width;
}

uint64_t Term::hash() const {
  if (!is_known()) return expression_->hash;
  uint64_t hash = width();
  for (unsigned word = 0; word < bits_.getNumWords(); ++word)
    hash = Mix(hash, bits_.getRawData()[word]);
  return hash;
}

Term operator+(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() + b.bits());
  if (a.is_false()) return b;
  return b.is_false() ? a : Commutative(Kind::kAdd, a, b);
}

Term operator-(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() - b.bits());
  return b.is_false() ? a : Binary(Kind::kSubtract, a, b);
}

Term operator*(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() * b.bits());
  if (b.is_known()) return b * a;
  if (a.is_false()) return a;
  return a.is_known() && a.bits().isOne() ? b
                                          : Commutative(Kind::kMultiply, a, b);
}

Term operator&(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() & b.bits());
  if (a.is_false() || b.is_true()) return a;
  return b.is_false() || a.is_true() ? b : Commutative(Kind::kAnd, a, b);
}

Term operator|(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() | b.bits());
  if (a.is_true() || b.is_false()) return a;
  return b.is_true() || a.is_false() ? b : Commutative(Kind::kOr, a, b);
}

Term operator^(const Term& a, const Term& b) {
  return AreKnown(a, b) ? Term(a.bits() ^ b.bits())
                        : Commutative(Kind::kXor, a, b);
}

Term operator-(const Term& a) { return Term::Of(a.width(), 0) - a; }

Term operator~(const Term& a) {
  return a.is_known() ? Term(~a.bits()) : a ^ Term::Of(a.width(), -1);
}

Term Divide(const Term& a, const Term& b, Sign sign) {
  if (b.is_false()) return b;
  if (b.is_known() && b.bits().isOne()) return a;
  if (!AreKnown(a, b)) return Binary(Kind::kDivide, a, b, sign);
  return Term(sign == Sign::kSigned ? a.bits().sdiv(b.bits())
                                    : a.bits().udiv(b.bits()));
}

Term Remainder(const Term& a, const Term& b, Sign sign) {
  if (b.is_false() || (b.is_known() && b.bits().isOne()))
    return Term::Of(a.width(), 0);
  if (!AreKnown(a, b)) return Binary(Kind::kRemainder, a, b, sign);
  return Term(sign == Sign::kSigned ? a.bits().srem(b.bits())
                                    : a.bits().urem(b.bits()));
}

Term FloorDivide(const Term& a, const Term& b) {
  const Term was_rounded_up =
      ~IsZero(Remainder(a, b, Sign::kSigned)) & IsNegative(a ^ b);
  return Divide(a, b, Sign::kSigned) -
         Resize(was_rounded_up, a.width(), Sign::kUnsigned);
}

Term CeilDivide(const Term& a, const Term& b, Sign sign) {
  Term was_rounded_down = ~IsZero(Remainder(a, b, sign));
  if (sign == Sign::kSigned)
    was_rounded_down = was_rounded_down & ~IsNegative(a ^ b);
  return Divide(a, b, sign) +
         Resize(was_rounded_down, a.width(), Sign::kUnsigned);
}

Term ShiftLeft(const Term& a, const Term& count) {
  return AreKnown(a, count) ? Term(a.bits().shl(count.bits()))
                            : Binary(Kind::kShiftLeft, a, count);
}

Term ShiftRight(const Term& a, const Term& count, Sign sign) {
  if (!AreKnown(a, count)) return Binary(Kind::kShiftRight, a, count, sign);
  return Term(sign == Sign::kSigned ? a.bits().ashr(count.bits())
                                    : a.bits().lshr(count.bits()));
}

Term Equal(const Term& a, const Term& b) {
  if (AreKnown(a, b)) return Term(a.bits() == b.bits());
  return a.hash() == b.hash() ? Term(true) : Commutative(Kind::kEqual, a, b);
}

Term IsZero(const Term& a) { return Equal(a, Term::Of(a.width(), 0)); }

Term IsNegative(const Term& a) { return Extract(a, a.width() - 1, 1); }

Term Less(const Term& a, const Term& b, Sign sign) {
  if (!AreKnown(a, b)) return Binary(Kind::kLess, a, b, sign);
  return Term(sign == Sign::kSigned ? a.bits().slt(b.bits())
                                    : a.bits().ult(b.bits()));
}

Term Min(const Term& a, const Term& b, Sign sign) {
  return Select(Less(a, b, sign), a, b);
}

Term Max(const Term& a, const Term& b, Sign sign) {
  return Select(Less(a, b, sign), b, a);
}

Term Select(const Term& condition, const Term& then, const Term& otherwise) {
  if (condition.is_known()) return condition.is_true() ? then : otherwise;
  if (then.hash() == otherwise.hash()) return then;
  return Term({.kind = Kind::kSelect,
               .width = then.width(),
               .operands = {condition, then, otherwise}});
}

Term Extract(const Term& a, unsigned lowest_bit, unsigned width) {
  if (width == a.width()) return a;
  if (a.is_known()) return Term(a.bits().extractBits(width, lowest_bit));
  return Term({.kind = Kind::kExtract,
               .width = width,
               .operands = {a},
               .parameter = lowest_bit});
}

Term Concat(const Term& high, const Term& low) {
  if (AreKnown(high, low)) return Term(high.bits().concat(low.bits()));
  return Term({.kind = Kind::kConcat,
               .width = high.width() + low.width(),
               .operands = {high, low}});
}

Term Resize(const Term& a, unsigned width, Sign sign) {
  if (width <= a.width()) return Extract(a, 0, width);
  if (a.is_known())
    return Term(sign == Sign::kSigned ? a.bits().sext(width)
                                      : a.bits().zext(width));
  return Term({.kind = Kind::kExtend,
               .width = width,
               .operands = {a},
               .parameter = static_cast<uint64_t>(sign)});
}

Term Fits(const Term& a, unsigned width, Sign sign) {
  return Equal(a, Resize(Resize(a, width, sign), a.width(), sign));
}

Term CountLeadingZeros(const Term& a) {
  const unsigned width = a.width();
  if (a.is_known()) return Term::Of(width, a.bits().countl_zero());
  Term count = Term::Of(width, width);
  for (unsigned bit = 0; bit < width; ++bit)
    count = Select(Extract(a, bit, 1), Term::Of(width, width - 1 - bit), count);
  return count;
}

}  // namespace canon::check
