// The seam through which every change to the IR passes.
//
// The engine announces each attempt before it runs, since a crash or hang
// happens inside one that never returns. An attempt that changes the IR is a
// step. Between the two calls the observer hears of each change through
// RewriterBase::Listener. It hears of a new op once that is in the module, and
// of ops built inside a new op at the end of the attempt. A few patterns
// destroy ops without notice, so from one attempt to the next keep ids, not
// pointers.
//
// All calls come from the thread that runs the rewrite.

#ifndef CANON_CORE_REWRITE_OBSERVER_H_
#define CANON_CORE_REWRITE_OBSERVER_H_

#include <cstdint>
#include <type_traits>

#include "core/patterns/pattern_info.h"
#include "core/rewrite/op_ids.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

enum class StepKind : uint8_t {
  kPattern,
  kFold,
  kDeadOp,
  kConstantMerge,
  kConstantHoist,
  // The rest act on the whole module at once, so their op is the root.
  kUnreachableBlocks,
  kRegionSimplify,
  kCse,
};

// Whether a step of this kind runs a dialect's code, which may create ops.
constexpr bool BuildsOps(StepKind kind) {
  return kind == StepKind::kPattern || kind == StepKind::kFold;
}

// Names an attempt in terms that hold on any rerun of the same request. It has
// no pointers, so it can be left in shared memory for a supervisor.
struct AttemptKey {
  // Whether `later` is this attempt, or a retry of it. A rerun that skips all
  // of them is the same as this run up to here, so earlier keys stay valid.
  bool Covers(const AttemptKey& later) const {
    return later.step >= step && later.op == op && later.kind == kind &&
           later.pattern == pattern;
  }

  bool operator==(const AttemptKey&) const = default;

  int64_t step = 0;  // The number it gets if it changes the IR, from 1.
  OpId op = 0;
  uint32_t pattern = 0;  // PatternInfo::index, for kPattern.
  StepKind kind = StepKind::kPattern;
};
static_assert(std::is_trivially_copyable_v<AttemptKey>);

struct Attempt {
  AttemptKey key;
  int64_t iteration = 0;  // From 1.
  // May dangle by AfterAttempt, since a step can erase it.
  mlir::Operation* op = nullptr;
  const PatternInfo* pattern = nullptr;  // Set for kPattern.
};

// Ordered by strength: among observers, the strongest verdict wins.
enum class Verdict : uint8_t {
  kProceed,
  kSkip,  // Go on as if the attempt had found nothing to do.
  kStop,  // End the rewrite, leaving the IR as the last step left it.
};

class Observer : public mlir::RewriterBase::Listener {
 public:
  // `ids` numbers the ops under `root` and stays valid until AfterRewrite.
  virtual void BeforeRewrite(mlir::Operation* root, OpIds& ids) {}

  virtual Verdict BeforeAttempt(const Attempt& attempt) {
    return Verdict::kProceed;
  }

  // Follows every attempt that ran.
  virtual void AfterAttempt(const Attempt& attempt, bool is_step) {}

  virtual void AfterRewrite(mlir::Operation* root) {}
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_OBSERVER_H_
