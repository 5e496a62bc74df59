// Names attempts. These are plain values.

#ifndef CANON_CORE_REWRITE_ATTEMPT_KEY_H_
#define CANON_CORE_REWRITE_ATTEMPT_KEY_H_

#include <cstdint>
#include <type_traits>

#include "core/rewrite/op_ids.h"

namespace canon {

// Stored plans hold these numbers, so new kinds go last.
enum class StepKind : uint8_t {
  kPattern,
  kFold,
  kDeadOp,
  kConstantMerge,
  kConstantHoist,
  // These act on the whole module at once, so their op is the root.
  kUnreachableBlocks,
  kRegionSimplify,
  kCse,
  // These are what a pass does by itself, and what a conversion's driver does.
  kPass,
  kCommit,
};

// Returns whether a step of this kind is only seen once it is under way. It
// cannot be left out, and a fault in it is its pass's.
constexpr bool IsPassEdit(StepKind kind) { return kind >= StepKind::kPass; }

// Returns whether a step of this kind runs a dialect's code, which may create
// ops.
constexpr bool BuildsOps(StepKind kind) {
  return kind == StepKind::kPattern || kind == StepKind::kFold;
}

// Names an attempt in terms that hold on any rerun of the same request. It has
// no pointers, so a worker can leave it in shared memory for the server.
struct AttemptKey {
  // Returns whether `later` is this attempt, or a retry of it. A rerun that
  // skips all of them is the same as this run up to here, so earlier keys stay
  // valid.
  bool Covers(const AttemptKey& later) const {
    return later.step >= step && later.op == op && later.kind == kind &&
           later.pattern == pattern;
  }

  bool operator==(const AttemptKey&) const = default;

  // The attempt gets this number, from 1, if it changes the IR.
  int64_t step = 0;
  OpId op = 0;
  // This is PatternInfo::index for kPattern, and PassRun::number for a pass's
  // edit.
  uint32_t pattern = 0;
  StepKind kind = StepKind::kPattern;
};
static_assert(std::is_trivially_copyable_v<AttemptKey>);

}  // namespace canon

#endif  // CANON_CORE_REWRITE_ATTEMPT_KEY_H_
