// Decides whether a slice's second program refines its first.
//
// It runs tests, and asks the solver where the slice is small enough. Its
// effort is counted in ops and not in time, so the finding does not depend on
// the machine. It serves one context, and is not thread-safe.

#ifndef CANON_CORE_CHECK_EXAMINER_H_
#define CANON_CORE_CHECK_EXAMINER_H_

#include <optional>
#include <vector>

#include "core/check/solver.h"
#include "core/check/trial.h"

namespace canon::check {

struct Finding {
  enum class Kind : uint8_t {
    kProved,
    kTested,
    kDiffers,
    kUndefined,  // No test met the requirements of the source.
    kTooLong,
    kUnsupported,  // The machine cannot hold a value, or run an op.
  };

  bool holds() const { return kind <= Kind::kTested; }

  Kind kind = Kind::kUnsupported;
  std::optional<Counterexample> counterexample = {};
  std::vector<llvm::StringRef> lacking = {};
};

class Examiner {
 public:
  // `pins` are tried first, and get the values on which the programs differ.
  // With `wants_counterexample` it searches longer, and past a mere difference.
  Finding Examine(const Slice& slice, Pins& pins,
                  bool wants_counterexample = false);

 private:
  class Search;

  Solver solver_;
  // The keys are those of slices.
  llvm::DenseMap<uint64_t, Finding> known_;
  int searches_out_of_fuel_ = 0;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_EXAMINER_H_
