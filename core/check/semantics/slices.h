// What the ops on tensors, memrefs and vectors have in common.

#ifndef CANON_CORE_CHECK_SEMANTICS_SLICES_H_
#define CANON_CORE_CHECK_SEMANTICS_SLICES_H_

#include <map>
#include <optional>
#include <vector>

#include "core/check/instruction.h"

namespace canon::check {

struct Slicing {
  // `first` is the segment of the offsets. The slice must lie inside `whole`.
  static Slicing Of(Instruction& op, size_t first, Index whole);

  Shape ToWhole(Index index) const;
  std::optional<Shape> FromWhole(Index index) const;

  Shape offsets;
  Shape sizes;
  Shape strides;
};

// Returns the dimensions of a slice that remain in a type of lower rank.
Shape KeptDimensions(Instruction& op, mlir::Type reduced);
Shape Pick(Index numbers, Index dimensions);
// Returns the place of a lane in memory. A vector spreads over the last
// dimensions, and a scalar over none.
Shape Shifted(Shape start, Index lane);

// Runs an insert_slice of any kind, with `dest` for its second operand.
Value InsertSlice(Instruction& op, const Value& dest);

// Returns `source` with another shape, and the same elements in row-major
// order.
void ReturnReshaped(Instruction& op, const Value& source, const Shape& shape);
void ReturnTransposed(Instruction& op, const Value& source, Index permutation);
void ReturnConcatenated(Instruction& op, int64_t axis);
// Returns the first operand, moved by `low`, with `filler` around it.
void ReturnPadded(Instruction& op, const Shape& shape, const Shape& low,
                  Elements filler);

// These give the shape of the result of a collapse_shape and an expand_shape.
std::vector<Shape> ReassociationOf(const Instruction& op);
Shape CollapsedShape(Instruction& op);
Shape ExpandedShape(Instruction& op);

// The index must be inside the tensor or memref, and the memory alive.
Scalar Load(Instruction& op, const Value& from, Index index);

// Changes a memref, or builds a changed copy of a tensor or vector.
class Writer {
 public:
  Writer(Machine& machine, Value target)
      : machine_(machine), target_(std::move(target)) {}

  Scalar Load(Index index);
  void Store(Index index, Scalar element);
  // A memref is no result.
  void Finish(Instruction& op);

 private:
  Machine& machine_;
  const Value target_;
  std::map<int64_t, Scalar> stored_;
};

// Returns a new memref of `shape` with the layout of the op's result.
Value Allocate(Instruction& op, Index shape, Index symbols = {});
// Writes all elements of a memref.
void Fill(Instruction& op, const Value& memref, const Value& contents);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SEMANTICS_SLICES_H_
