// One test of a slice: both programs run on the same inputs, and are compared.

#ifndef CANON_CORE_CHECK_TRIAL_H_
#define CANON_CORE_CHECK_TRIAL_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/check/refinement.h"
#include "core/check/slice.h"

namespace canon::check {

// These are values for scalar inputs, by the ids of their variables.
using Pins = llvm::DenseMap<const void*, Scalar>;

struct Counterexample {
  // These are lines such as "%arg0 = 13 : index".
  std::vector<std::string> inputs;
  Difference difference;
};

struct Trial {
  enum class Outcome : uint8_t {
    kAgrees,
    kDiffers,
    kUndefined,  // The source is, so anything would be right.
    kMissed,     // It ran none of the ops that changed.
    kOutOfFuel,
    kGaveUp,
  };

  struct Options {
    int64_t fuel = 0;
    bool samples_loops = false;
    // This gives the source the same semantics as the target.
    bool is_strict = false;
    const Pins* pins = nullptr;
    Path* path = nullptr;  // A symbolic test needs it.
  };

  static Trial Run(const Slice& slice, Inputs& inputs, const Options& options);

  Outcome outcome = Outcome::kGaveUp;
  int64_t spent = 0;
  std::optional<Wish> wish = {};
  // A symbolic test agrees unless this can be true.
  Term violation = {};

  // These are set if it differs. The counterexample is set only for a function,
  // and only if no shortcut of ours can be the cause.
  Pins values = Pins();
  std::optional<Counterexample> counterexample = {};

  std::vector<llvm::StringRef> lacking = {};
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_TRIAL_H_
