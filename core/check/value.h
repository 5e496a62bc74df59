// What an SSA value holds while the interpreter runs: a scalar, the elements of
// a vector or tensor, or a view of a buffer.
//
// A large tensor is a function from an index to its element, so only the
// elements that someone reads are computed. Values are cheap to copy. Only a
// buffer ever changes.

#ifndef CANON_CORE_CHECK_VALUE_H_
#define CANON_CORE_CHECK_VALUE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/check/float.h"
#include "core/check/term.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Types.h"

namespace canon::check {

struct Scalar {
  static Scalar Poison(unsigned width) {
    return {Term::Of(width, 0), Term(true)};
  }

  // A complex number has its real part in the low half.
  Term bits;
  Term poison = {};
  // This says whether it comes from float arithmetic, whose NaNs have any bits.
  bool is_computed = false;
};

Scalar Select(const Term& condition, const Scalar& then,
              const Scalar& otherwise);

// Returns the bits in an element of `type`. A type without semantics has 64,
// which mean nothing. The result is 0 for a type that cannot be held.
unsigned WidthOf(mlir::Type type);
// Returns the format of a float element, or of a complex one's parts, or null.
const Format* FormatOf(mlir::Type type);

// Returns whether a lowering may give a value of one type for one of the other.
bool AreInterchangeable(mlir::Type a, mlir::Type b);

using Shape = llvm::SmallVector<int64_t, 4>;
using Index = llvm::ArrayRef<int64_t>;
using Elements = std::function<Scalar(Index)>;

// No sum or product of an offset, a stride and a size overflows under these.
inline constexpr int64_t kMaxNumber = int64_t{1} << 24;
inline constexpr int64_t kMaxElements = int64_t{1} << 36;
// A value of at most this many elements is computed at once.
inline constexpr int64_t kMaxEagerElements = 64;

// The result is above kMaxElements if the true one is.
int64_t CountElements(Index shape);
bool IsInside(Index index, Index shape);
// These go by row-major order.
int64_t Linearize(Index index, Index shape);
Shape Delinearize(int64_t position, Index shape);
Shape StridesOf(Index shape);
// Visits each index in that order, until `visit` returns false.
void ForEachIndex(Index shape, llvm::function_ref<bool(Index)> visit);

// Returns every index if there are few, and otherwise the corners, the `hints`
// and some that depend on `seed`.
std::vector<Shape> SampleIndices(Index shape, llvm::ArrayRef<Shape> hints,
                                 uint64_t seed, int64_t count);

struct Buffer {
  Scalar Load(int64_t address) const;

  // Returns the contents as they are now.
  std::function<Scalar(int64_t)> Freeze();

  // Two runs give the same id to the same input. It is 0 for an allocation.
  uint64_t id = 0;
  int64_t size = 0;
  bool is_freed = false;
  // This has each element that `stored` lacks.
  std::function<Scalar(int64_t)> below = {};
  std::map<int64_t, Scalar> stored = {};
  // These are some of the addresses that were written.
  std::vector<int64_t> written = {};
};

struct View {
  int64_t AddressOf(Index index) const;

  std::shared_ptr<Buffer> buffer;
  int64_t offset = 0;
  Shape strides = {};
};

class Value {
 public:
  Value() = default;
  explicit Value(Scalar scalar) : scalar_(std::move(scalar)) {}
  explicit Value(Term bits) : scalar_{std::move(bits)} {}
  Value(Shape shape, Elements elements);
  Value(Shape shape, View view);

  static Value OfIndex(int64_t number) { return Value(Term::Of(64, number)); }

  Index shape() const { return array_ ? Index(array_->shape) : Index(); }
  int64_t rank() const { return std::ssize(shape()); }
  int64_t size() const { return CountElements(shape()); }

  // `index` must be inside the shape. For a memref this reads the buffer.
  Scalar At(Index index) const;
  // The rank must be 0.
  Scalar scalar() const { return At({}); }

  // It is null unless this is a memref.
  const View* view() const {
    return array_ && array_->view ? &*array_->view : nullptr;
  }

  // These are places where something was inserted, which a random sample of a
  // large value would miss.
  llvm::ArrayRef<Shape> hints() const {
    return array_ ? llvm::ArrayRef(array_->hints) : llvm::ArrayRef<Shape>();
  }
  Value WithHints(llvm::ArrayRef<Shape> hints) const;

  // A tensor that was cast from a memref gives that memref when it is cast
  // back.
  const Value* memref() const { return memref_.get(); }
  Value WithMemref(const Value& memref) const;

  // Returns a memref's elements as they are now, and any other value as it is.
  Value Read() const;

  // Returns the index at which a memref has the element at `address`, if any.
  // That needs HasNestedStrides.
  std::optional<Shape> IndexOf(int64_t address) const;
  bool HasNestedStrides() const;

 private:
  struct Array {
    Shape shape;
    Elements elements = {};
    std::optional<View> view = {};
    std::vector<Shape> hints = {};
  };

  Scalar scalar_;
  std::shared_ptr<const Array> array_;
  std::shared_ptr<const Value> memref_;
};

using Values = llvm::SmallVector<Value, 2>;

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_VALUE_H_
