// An immutable copy of an op, which outlives the step that erases or changes
// it.
//
// A clone would not do, since it would add uses to the values around it. Copies
// of a function from before and after a step share the ops that the step left
// alone. A constant is in no block, but in each operand that uses it, so moving
// or merging constants changes nothing. Nodes must not outlive their context,
// and are not thread-safe.

#ifndef CANON_CORE_CHECK_NODE_H_
#define CANON_CORE_CHECK_NODE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/OperationSupport.h"

namespace canon::check {

struct Node;
struct Semantics;
using NodePtr = std::shared_ptr<const Node>;

// These are ordered by strength. An op with regions has that of its strongest.
enum class Effect : uint8_t { kNone, kAllocates, kReads, kWrites };

// This is an SSA value.
struct Variable {
  const void* id = nullptr;  // It was the value's address.
  mlir::Type type;
  NodePtr constant = nullptr;
  // This is null for a block's argument. It may dangle.
  mlir::Operation* producer = nullptr;
};

struct Block {
  const void* id = nullptr;
  std::vector<Variable> arguments = {};
  std::vector<NodePtr> ops = {};
};

using Region = std::vector<Block>;

// This is what a dialect says that one of its ops means.
struct Expansion {
  Block block;  // Its arguments stand for the op's operands.
  std::vector<Variable> results;
};

struct Node {
  llvm::StringRef name() const { return op_name.getStringRef(); }

  // Returns null if the op has no such attribute.
  mlir::Attribute Find(llvm::StringRef attribute) const;
  // Returns a constant's value, which TOSA calls "values".
  mlir::Attribute FindValue() const;

  // Returns whether that attribute has `word` in its text. This is how we read
  // a dialect's enums without linking the dialect.
  bool Says(llvm::StringRef attribute, llvm::StringRef word) const;

  // Returns whether the two differ only in their operands and regions.
  bool IsLike(const Node& other) const;
  // Ops that are alike have the same key. It differs from run to run.
  uint64_t Key() const;

  // Returns whether no rewrite of another op can know what this one does.
  bool IsBlackBox() const { return is_call || !op_name.isRegistered(); }

  mlir::OperationName op_name;
  mlir::Location location;
  mlir::Attribute properties = {};
  mlir::DictionaryAttr attributes = {};
  llvm::SmallVector<Variable, 2> operands = {};
  llvm::SmallVector<Variable, 1> results = {};
  llvm::SmallVector<const void*, 0> successors = {};
  // An op that is isolated from above has none, unless it is the root.
  std::vector<Region> regions = {};

  const Semantics* semantics = nullptr;  // Without, the op is uninterpreted.
  std::shared_ptr<const Expansion> expansion = nullptr;
  Effect effect = Effect::kNone;
  bool is_terminator = false;
  bool is_call = false;

  // All copies of an op have the same serial, until the op is moved.
  uint64_t serial = 0;
  mlir::Operation* op = nullptr;  // It may dangle.

  mutable llvm::SmallVector<std::pair<mlir::Attribute, std::string>, 0> texts =
      {};
};

// Returns whether two operands are one value, or equal constants.
bool AreSame(const Variable& a, const Variable& b);

// Visits the ops, and those inside them, in pre-order.
void Walk(const Node& node, llvm::function_ref<void(const Node&)> visit);
void Walk(const Region& region, llvm::function_ref<void(const Node&)> visit);

// Returns the values that `region` takes from outside, without constants.
std::vector<Variable> CapturedBy(const Region& region);
// Returns the operands, followed by what the regions take from outside.
std::vector<Variable> UsedBy(const Node& node);

// Hashes ops up to the names of their values, which it numbers as it meets
// them.
class Fingerprint {
 public:
  uint64_t value() const { return value_; }

  void Add(uint64_t number);
  void Add(const Variable& variable);
  void Add(const Node& node);
  void Add(const Region& region);

 private:
  void AddName(const void* id);

  uint64_t value_ = 0;
  llvm::DenseMap<const void*, uint64_t> numbers_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_NODE_H_
