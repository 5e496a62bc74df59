// Runs copies of ops, for one side of one test.
//
// Once it has stopped, its values mean nothing. It borrows its arguments, and
// must outlive the values that it has computed, since large ones are computed
// as they are read. It is not thread-safe.

#ifndef CANON_CORE_CHECK_MACHINE_H_
#define CANON_CORE_CHECK_MACHINE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/check/inputs.h"
#include "core/check/node.h"
#include "core/check/value.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace canon::check {

// This is an effect that the outside sees, or a value at a probe.
struct Event {
  const Node* op;
  uint64_t key;
  std::vector<Variable> variables;
  std::vector<Value> values;           // A memref is given by its contents.
  std::vector<uint64_t> buffers = {};  // These are the memrefs' ids.
};

// These are the choices that a symbolic test makes at branches.
struct Path {
  bool Decide(const Term& truth);
  // Moves on to the next path, if there is one.
  bool Next();

  Term condition = Term(true);
  std::vector<bool> choices;
  std::map<uint64_t, bool> made;  // The keys are the hashes of terms.
};

// This says which values to note whenever an op runs. The keys are serials. A
// number N is an operand's, and ~N is a result's.
using Probes = llvm::DenseMap<uint64_t, llvm::SmallVector<int, 2>>;

class Machine {
 public:
  enum class Status : uint8_t {
    kRunning,
    kAborted,
    kUndefined,
    kOutOfFuel,
    kGaveUp
  };

  struct Options {
    // Where the documentation is unclear, the source is the less defined side.
    bool is_source = false;
    // This says to run only the first two iterations of a loop, and the last.
    bool samples_loops = false;
    int64_t fuel = 0;
    const Probes* probes = nullptr;
    const llvm::DenseSet<const Node*>* changed = nullptr;
    Path* path = nullptr;  // A symbolic test needs it.
  };

  using Function = std::function<Values(llvm::ArrayRef<Value>)>;

  Machine(Inputs& inputs, Options options)
      : inputs_(inputs), options_(options), fuel_(options.fuel) {}

  Inputs& inputs() { return inputs_; }
  const Options& options() const { return options_; }

  void Bind(const Variable& variable, Value value) {
    if (WidthOf(variable.type) > 0)
      environment_[variable.id] = std::move(value);
  }
  Value ValueOf(const Variable& variable);
  // `mask` is that of a vector.mask around the op.
  void Execute(const Node& node, const Value* mask = nullptr);
  // Returns the operands of the terminator that leaves the region.
  Values Run(const Region& region, llvm::ArrayRef<Value> arguments);
  Values Run(const Expansion& expansion, llvm::ArrayRef<Value> arguments);
  // Returns a function that runs the region among the values of this moment.
  Function Close(const Region& region);
  void Jump(const void* block, llvm::ArrayRef<Value> arguments) {
    jump_ = {block, Values(arguments)};
  }

  // This is the point of the iteration space at which a linalg op's body runs.
  Shape& point() { return point_; }

  // Gives the results of an op that has no semantics.
  Values Uninterpreted(const Node& node);
  void Emit(const Node& node, llvm::ArrayRef<Variable> variables);

  // Returns the variables' values as they are now. `node` may be null.
  Event Observe(const Node* node, llvm::ArrayRef<Variable> variables);
  // This is the terminator that has last left a region, or null.
  const Node* exit() const { return exit_; }

  // Makes the buffer one of the outside's, with arbitrary contents.
  void Havoc(const Value& memref, mlir::Type type, uint64_t id);
  // Returns the same memref for the same id.
  Value Input(mlir::Type type, uint64_t id, bool may_be_poison = false);

  bool ok() const { return status_ == Status::kRunning; }
  Status status() const { return status_; }
  void Stop(Status status) { status_ = ok() ? status : status_; }
  void GiveUp() { Stop(Status::kGaveUp); }
  // Lets the values be read after an abort, or after the fuel ran out.
  void Resume(int64_t fuel) {
    status_ = Status::kRunning;
    fuel_ = fuel;
  }

  // The behaviour is undefined unless `truth` holds. These return ok().
  bool Require(const Term& truth);
  bool Require(bool truth, const Wish& wish);
  bool Decide(const Scalar& truth);
  bool Spend(int64_t fuel = 1);
  // Makes the reading of an element cost fuel.
  Elements Meter(Elements elements, unsigned width);

  // A difference in this run may be our own fault.
  void Doubt() { is_doubtful_ = true; }
  bool is_doubtful() const { return is_doubtful_; }

  // In a symbolic test, this says when the behaviour is undefined.
  const Term& undefined() const { return undefined_; }
  // This is the op that was running when the machine stopped.
  const Node* last_op() const { return last_op_; }
  const std::optional<Wish>& wish() const { return wish_; }
  int64_t spent() const { return spent_; }
  bool has_reached_change() const { return has_reached_change_; }
  const std::vector<Event>& events() const { return events_; }
  const std::vector<Event>& probed() const { return probed_; }
  // These are the results of the first few ops without semantics.
  const std::vector<Event>& assumed() const { return assumed_; }
  const llvm::SetVector<llvm::StringRef>& lacking() const { return lacking_; }
  // These stand for the operands that pure ops without semantics have had.
  const llvm::DenseSet<uint64_t>& applications() const { return applications_; }

  struct External {
    Value memref;
    mlir::Type type;
  };
  const std::map<uint64_t, External>& externals() const { return externals_; }

 private:
  using Environment = llvm::DenseMap<const void*, Value>;

  void Probe(const Node& node, bool has_run);
  void Conform(Value& value, mlir::Type type);
  Values Apply(const Node& node, const Event& call);
  Values ApplySymbolically(const Node& node, const Event& call);
  std::optional<uint64_t> Hash(const Event& call);

  Inputs& inputs_;
  Options options_;
  Environment environment_;
  Environment constants_;
  Shape point_;
  std::optional<std::pair<const void*, Values>> jump_;

  Status status_ = Status::kRunning;
  Term undefined_;
  std::optional<Wish> wish_;
  const Node* last_op_ = nullptr;
  const Node* exit_ = nullptr;
  int64_t fuel_;
  int64_t spent_ = 0;
  int depth_ = 0;
  bool is_doubtful_ = false;
  bool has_reached_change_ = false;

  std::vector<Event> events_;
  std::vector<Event> probed_;
  std::vector<Event> assumed_;
  std::map<uint64_t, External> externals_;
  llvm::SetVector<llvm::StringRef> lacking_;
  llvm::DenseSet<uint64_t> applications_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_MACHINE_H_
