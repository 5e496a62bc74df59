// One execution of one op, as its semantics see it.
//
// A requirement that fails stops the machine, and so does a number that is not
// known. The semantics must then return before they use it as an index.

#ifndef CANON_CORE_CHECK_INSTRUCTION_H_
#define CANON_CORE_CHECK_INSTRUCTION_H_

#include <cstdint>
#include <utility>

#include "core/check/machine.h"
#include "mlir/IR/AffineMap.h"

namespace canon::check {

class Instruction {
 public:
  Instruction(Machine& machine, const Node& node, const Value* mask = nullptr);

  Machine& machine() const { return machine_; }
  const Node& node() const { return node_; }
  bool ok() const { return machine_.ok(); }
  void GiveUp() { machine_.GiveUp(); }

  const Value& operator[](size_t operand) const { return operands_[operand]; }
  llvm::ArrayRef<Value> operands() const { return operands_; }
  llvm::ArrayRef<Value> From(size_t operand) const {
    return operands().drop_front(operand);
  }
  // Returns a group of operands, by `operandSegmentSizes`.
  llvm::ArrayRef<Value> Segment(size_t segment) const;
  // This is the mask of a vector.mask around the op, or null.
  const Value* mask() const { return mask_; }

  mlir::Type OperandType(size_t operand) const {
    return node_.operands[operand].type;
  }
  mlir::Type ResultType(size_t result = 0) const {
    return node_.results[result].type;
  }
  // Returns the shape of the next result, with `dynamic` for its dynamic sizes.
  Shape ResultShape(llvm::ArrayRef<Value> dynamic = {});

  // Poison is undefined here.
  int64_t Int(const Scalar& scalar);
  int64_t Int(const Value& value) { return Int(value.scalar()); }
  Shape Ints(llvm::ArrayRef<Value> values);
  // Returns the elements of a value of one dimension.
  Shape IntsIn(const Value& list);

  int64_t IntAttr(llvm::StringRef name) const;
  Shape IntsAttr(llvm::StringRef name) const;
  mlir::AffineMap MapAttr(llvm::StringRef name) const;
  // Returns a list of numbers whose dynamic entries are taken from `dynamic`.
  Shape Mixed(llvm::StringRef name, llvm::ArrayRef<Value> dynamic);

  // The behaviour is undefined unless these hold. They return ok().
  bool Require(bool truth) { return machine_.Require(Term(truth)); }
  bool RequireEqual(int64_t a, int64_t b) {
    return machine_.Require(a == b, {a, b, /*is_symmetric=*/true});
  }
  bool RequireEqual(Index a, Index b);
  bool RequirePositive(int64_t number) {
    return machine_.Require(number > 0, {number, 2});
  }
  bool RequireInside(int64_t at, int64_t size);
  bool RequireInside(Index index, Index shape);
  // Sizes are not negative, and not too large for us.
  bool RequireShape(Index shape);

  void Return(Value value) { results_.push_back(std::move(value)); }
  void Return(llvm::ArrayRef<Value> values) {
    llvm::append_range(results_, values);
  }
  // `elements` may be called long after this instruction is gone.
  void Return(Shape shape, Elements elements, llvm::ArrayRef<Shape> hints = {});
  void ReturnPoison(llvm::ArrayRef<Value> dynamic = {});
  // This is for types and attributes that the semantics do not cover.
  void ReturnUninterpreted() { results_ = machine_.Uninterpreted(node_); }
  Values TakeResults() { return std::move(results_); }

  Values Run(size_t region, llvm::ArrayRef<Value> arguments = {}) {
    return machine_.Run(node_.regions[region], arguments);
  }
  // Returns the region as a function for the elements of a result of `shape`.
  Machine::Function Close(size_t region, Index shape);

 private:
  Machine& machine_;
  const Node& node_;
  const Value* const mask_;
  llvm::SmallVector<Value, 4> operands_;
  Values results_;
};

// Visits the iterations of a nest of loops, for as long as the machine runs.
void Repeat(Machine& machine, Index counts,
            llvm::function_ref<void(Index)> visit);

// The same, for loops with bounds and steps. `visit` gets their counters.
void RepeatBetween(Instruction& op, Index lower, Index upper, Index steps,
                   llvm::function_ref<void(const Values&)> visit);

// Returns the numbers in an array or a dense attribute of any kind.
Shape IntsOf(mlir::Attribute attribute);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_INSTRUCTION_H_
