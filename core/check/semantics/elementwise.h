// Ops that do the same to each element of their operands, and scalar ops.
//
// A result's element is poison if an operand's is.

#ifndef CANON_CORE_CHECK_SEMANTICS_ELEMENTWISE_H_
#define CANON_CORE_CHECK_SEMANTICS_ELEMENTWISE_H_

#include <functional>
#include <optional>

#include "core/check/instruction.h"
#include "core/check/semantics.h"

namespace canon::check {

// This is one element of each operand.
struct Lane {
  const Term& operator[](size_t operand) const {
    return operands[operand].bits;
  }
  Float real(size_t operand) const {
    return {FormatOf(node.operands[operand].type), (*this)[operand]};
  }
  bool has_floats() const { return FormatOf(node.operands[0].type) != nullptr; }

  // These describe an element of the result.
  unsigned width() const { return WidthOf(node.results[result].type); }
  const Format& format() const { return *FormatOf(node.results[result].type); }

  void PoisonIf(const Term& truth) { poison = poison | truth; }
  void Require(const Term& truth) { machine.Require(truth); }

  bool HasFastmath(llvm::StringRef flag) const;
  // Makes the lane poison if fastmath flags rule out `value`.
  void ApplyFastmath(const Float& value);
  // Returns the bits of a result of float arithmetic.
  Term Computed(const Float& value);
  // Returns the bits of a float operand, for an op that can tell NaNs apart.
  const Term& Bits(size_t operand);

  Machine& machine;
  const Node& node;
  llvm::ArrayRef<Scalar> operands;
  size_t result = 0;
  Term poison = {};
  bool is_computed = false;
};

using LaneFunction = std::function<Term(Lane&)>;

struct ElementwiseTraits {
  bool is_total = true;
  bool is_inexact = false;
  // This says whether a size of 1 goes with any other.
  bool broadcasts = false;
  // This says that the op has no meaning for integers, though it may take them.
  bool needs_floats = false;
  // This says that the op only moves bits, and so takes elements of any type.
  bool takes_any_type = false;
};

Semantics Elementwise(LaneFunction function, ElementwiseTraits traits = {});

// This serves each dialect's select, whose other operand may be poison.
Term SelectLane(Lane& lane);

// Returns whether the node has a fastmath flag that lets a rewrite change
// values.
bool MayChangeValues(const Node& node);

// These are the operators of reductions. Their names are those of vector's
// combining kinds, or of arith's atomic ones. `format` is null for integers.
Scalar Combine(llvm::StringRef kind, const Format* format, const Scalar& a,
               const Scalar& b);
llvm::StringRef CombiningKind(const Node& node);
llvm::StringRef AtomicKind(int64_t number);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SEMANTICS_ELEMENTWISE_H_
