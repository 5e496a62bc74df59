// All that one test takes from outside: arguments, the contents of memory, and
// the results of ops without semantics.
//
// A value depends only on the test's number and on an id, so both sides of a
// rewrite get the same, on any machine. Values must not outlive their inputs.

#ifndef CANON_CORE_CHECK_INPUTS_H_
#define CANON_CORE_CHECK_INPUTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/check/node.h"
#include "core/check/solver.h"
#include "core/check/value.h"
#include "mlir/IR/BuiltinTypes.h"

namespace canon::check {

// These are numbers that a test is likelier to use than others.
struct Dictionary {
  // Adds the constants and the static sizes in `node`.
  void Add(const Node& node);
  void Add(mlir::Type type);
  void AddBits(const llvm::APInt& bits);

  std::vector<llvm::APInt> constants;
  std::vector<int64_t> sizes;
  // A step that is wrong for some numbers may get those from a size.
  bool wants_large_sizes = false;
};

// A test failed a requirement, which it would meet if `is` were `should_be`.
struct Wish {
  int64_t is = 0;
  int64_t should_be = 0;
  bool is_symmetric = false;
};

class Inputs {
 public:
  // A symbolic test stands for all values at once.
  static constexpr int kSymbolic = -1;

  Inputs(int test, const Dictionary& dictionary, Model model = {});

  bool is_symbolic() const { return test_ == kSymbolic; }
  // Tame numbers are small, and exact in every float format.
  bool is_tame() const {
    return !is_symbolic() && model_.empty() &&
           (test_ < kFirstWildTest || test_ % 4 == 0);
  }
  uint64_t seed() const { return Mix(test_, 0); }
  int64_t vscale() const { return 1 + (test_ + 1) % 2; }

  // Returns nullopt for a type that cannot be held. A memref gets a new buffer.
  std::optional<Value> Make(mlir::Type type, uint64_t id,
                            bool may_be_poison = false);
  std::optional<Shape> MakeShape(mlir::Type type, uint64_t id);
  Scalar MakeElement(mlir::Type type, uint64_t id,
                     bool may_be_poison = false) const;

  // Changes a size or an index that was made, and returns whether one fitted.
  bool Grant(const Wish& wish);

  // Numbers keys in the order of their first use, since they hold addresses.
  uint64_t Ordinal(uint64_t key) {
    return ordinals_.try_emplace(key, ordinals_.size()).first->second;
  }

 private:
  static constexpr int kFirstWildTest = 4;

  struct Number {
    uint64_t id;
    int64_t value;
    bool is_size;
    int changes = 0;
  };

  int64_t MakeNumber(uint64_t id, int64_t value, bool is_size);
  int64_t ChooseSize(uint64_t random) const;
  llvm::APInt ChooseInteger(unsigned width, uint64_t random) const;
  llvm::APInt ChooseFloat(const Format& format, uint64_t random) const;
  std::optional<Value> MakeMemref(mlir::BaseMemRefType type, Shape shape,
                                  uint64_t id);

  const int test_;
  const Dictionary& dictionary_;
  const Model model_;
  std::vector<Number> numbers_;
  std::map<uint64_t, uint64_t> ordinals_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_INPUTS_H_
