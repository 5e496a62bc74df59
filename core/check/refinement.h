// Compares what the two sides of a test did.
//
// The target refines the source if it has the same values and effects, wherever
// the source's are not poison. All NaNs are alike. It borrows its arguments.

#ifndef CANON_CORE_CHECK_REFINEMENT_H_
#define CANON_CORE_CHECK_REFINEMENT_H_

#include <optional>
#include <string>

#include "core/check/machine.h"
#include "core/check/slice.h"

namespace canon::check {

struct Difference {
  std::string what;  // An example is "result 0".
  std::string before;
  std::string after;
};

class Refinement {
 public:
  Refinement(Machine& source, Machine& target, const Slice& slice)
      : source_(source), target_(target), slice_(slice) {}

  void CompareOutputs(const Event& before, const Event& after,
                      llvm::ArrayRef<Value> old_values,
                      llvm::ArrayRef<Value> new_values);
  void CompareEvents();
  void CompareMemory();
  // This stops where either side has.
  void CompareProbes();
  void Fail(Difference difference);

  // In a symbolic test, this says when the two differ.
  const Term& violation() const { return violation_; }
  // This is the first one that was found.
  const std::optional<Difference>& difference() const { return difference_; }

 private:
  using Name = llvm::function_ref<std::string()>;

  bool is_done() const {
    return violation_.is_true() || !source_.ok() || !target_.ok();
  }
  Term AreClose(const Float& before, const Float& after) const;
  Term Violates(const Scalar& before, const Scalar& after,
                mlir::Type type) const;
  void CompareElements(const Scalar& before, const Scalar& after,
                       mlir::Type type, Name what);
  void CompareValues(const Event& before, const Event& after, size_t number,
                     Name what);
  void CompareViews(const Value& before, const Value& after, Name what);

  Machine& source_;
  Machine& target_;
  const Slice& slice_;
  Term violation_;
  std::optional<Difference> difference_;
  // These pair the allocations of the two sides.
  llvm::DenseMap<const Buffer*, const Buffer*> twins_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_REFINEMENT_H_
