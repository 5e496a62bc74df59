// A term is a vector of bits: either a known one, or an expression over
// variables.
//
// Operations on known terms give known terms. So the semantics of an op,
// written once on terms, both compute on test values and build formulas for the
// solver. A truth value has one bit. Terms are immutable.

#ifndef CANON_CORE_CHECK_TERM_H_
#define CANON_CORE_CHECK_TERM_H_

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
struct fltSemantics;
}  // namespace llvm

namespace canon::check {

// Mixes two numbers into one, in the same way in every process.
uint64_t Mix(uint64_t first, uint64_t second);

enum class Sign : uint8_t { kUnsigned, kSigned };

struct Expression;

class Term {
 public:
  Term() = default;  // It is false.
  explicit Term(llvm::APInt bits) : bits_(std::move(bits)) {}
  explicit Term(bool truth) : bits_(1, truth ? 1 : 0) {}
  explicit Term(Expression expression);

  // Extends `value` by its sign, or cuts it.
  static Term Of(unsigned width, int64_t value);
  static Term Largest(unsigned width, Sign sign);
  static Term Variable(unsigned width, uint64_t id);

  unsigned width() const;
  bool is_known() const { return expression_ == nullptr; }
  // The term must be known.
  const llvm::APInt& bits() const { return bits_; }
  const Expression* expression() const { return expression_.get(); }

  // Both are false for a term that is not known.
  bool is_true() const { return is_known() && bits_.isAllOnes(); }
  bool is_false() const { return is_known() && bits_.isZero(); }

  // Terms of the same structure have the same hash.
  uint64_t hash() const;

 private:
  llvm::APInt bits_;
  std::shared_ptr<const Expression> expression_;
};

struct Expression {
  enum class Kind : uint8_t {
    kVariable,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
    kEqual,
    kLess,
    kSelect,
    kExtract,
    kExtend,
    kConcat,
    // These are for core/check/float.h.
    kIsNan,
    kFloatLess,
    kFloatAdd,
    kFloatToFloat,
    kIntToFloat,
    kFloatToInt,
    kRound,
    kCall,  // All that is known of the function is its name.
  };

  Kind kind;
  unsigned width;
  std::vector<Term> operands = {};
  // This is a variable's id, a lowest bit, a rounding mode, or 1 for signed.
  uint64_t parameter = 0;
  // These are the formats of float operands and of a float result.
  const llvm::fltSemantics* from = nullptr;
  const llvm::fltSemantics* to = nullptr;
  llvm::StringRef name = {};
  uint64_t hash = 0;
};

// Operands have the same width, and results wrap.
Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator*(const Term& a, const Term& b);
Term operator&(const Term& a, const Term& b);
Term operator|(const Term& a, const Term& b);
Term operator^(const Term& a, const Term& b);
Term operator-(const Term& a);
Term operator~(const Term& a);

// These round toward zero. With a divisor of zero the result is arbitrary.
Term Divide(const Term& a, const Term& b, Sign sign);
Term Remainder(const Term& a, const Term& b, Sign sign);
Term FloorDivide(const Term& a, const Term& b);
Term CeilDivide(const Term& a, const Term& b, Sign sign);

Term ShiftLeft(const Term& a, const Term& count);
Term ShiftRight(const Term& a, const Term& count, Sign sign);

Term Equal(const Term& a, const Term& b);
Term IsZero(const Term& a);
Term IsNegative(const Term& a);
Term Less(const Term& a, const Term& b, Sign sign);
Term Min(const Term& a, const Term& b, Sign sign);
Term Max(const Term& a, const Term& b, Sign sign);
Term Select(const Term& condition, const Term& then, const Term& otherwise);

Term Extract(const Term& a, unsigned lowest_bit, unsigned width);
Term Concat(const Term& high, const Term& low);
// Extends or cuts.
Term Resize(const Term& a, unsigned width, Sign sign);
// Returns whether `a` keeps its value when it is cut to `width`.
Term Fits(const Term& a, unsigned width, Sign sign);

Term CountLeadingZeros(const Term& a);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_TERM_H_
