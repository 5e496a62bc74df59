// A slice is the code around a change, as two programs with the same inputs.
//
// Its inputs may have any value, so what holds for a slice holds in its
// function. A difference in a slice proves nothing, unless the slice is the
// function. It points into the copies that it was cut from.

#ifndef CANON_CORE_CHECK_SLICE_H_
#define CANON_CORE_CHECK_SLICE_H_

#include <optional>
#include <utility>
#include <vector>

#include "core/check/change.h"
#include "core/check/copier.h"
#include "core/check/machine.h"

namespace canon::check {

// This says how far the floats after a change may be from those before it.
enum class Latitude : uint8_t { kNone, kRounding, kFastmath };

// Returns the id under which a test makes the input with this number.
inline uint64_t InputId(size_t number) { return Mix('a', number); }

struct Slice {
  struct Input {
    Variable variable;
    // We take it that a function is not called with poison.
    bool may_be_poison = true;
  };

  // It runs the producers, and then its ops or its body.
  struct Program {
    // These variables get the inputs with these numbers.
    std::vector<std::pair<Variable, size_t>> inputs;
    std::vector<const Node*> ops;
    std::vector<Variable> outputs;
    // Its arguments are the first inputs, and what it yields are the outputs.
    const Region* body = nullptr;
  };

  // Slices with the same key have the same verdict.
  uint64_t Key() const;

  // Visits all ops of both programs.
  void ForEachOp(llvm::function_ref<void(const Node&)> visit) const;

  std::vector<Input> inputs;
  std::vector<const Node*> producers;
  Program before;
  Program after;
  Latitude latitude = Latitude::kNone;
  bool is_function = false;
  // A test counts only if it runs one of these, if there are any.
  llvm::DenseSet<const Node*> changed;
  Probes probes;
};

// Cuts slices from one function.
class Slicer {
 public:
  // `copier` has made the later copy, and none since.
  Slicer(const Copier& copier, const Node& function)
      : copier_(copier), function_(function) {}

  // Returns the op that defines `variable`, if that is still there.
  const Node* ProducerOf(const Variable& variable) const;

  // The change has at most one site. Its ops come with `depth` levels of the
  // ops that compute their operands.
  Slice Around(const Change& change, int depth) const;

  // Returns nullopt if the regions' arguments do not match.
  std::optional<Slice> OfRegions(const Region& before, const Region& after,
                                 int depth) const;

 private:
  void AddInputs(Slice& slice, const llvm::DenseSet<const Node*>& excluded,
                 int depth) const;
  bool IsArgument(const Variable& variable) const;

  const Copier& copier_;
  const Node& function_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SLICE_H_
