// Converts the engine's kinds of step to those of the API.

#ifndef CANON_CORE_TRACE_STEP_KINDS_H_
#define CANON_CORE_TRACE_STEP_KINDS_H_

#include "canon/v1/trace.pb.h"
#include "core/rewrite/attempt_key.h"
#include "llvm/Support/ErrorHandling.h"

namespace canon {

inline v1::StepKind ToProto(StepKind kind) {
  switch (kind) {
    case StepKind::kPattern:
      return v1::STEP_KIND_PATTERN;
    case StepKind::kFold:
      return v1::STEP_KIND_FOLD;
    case StepKind::kDeadOp:
      return v1::STEP_KIND_DEAD_OP;
    case StepKind::kConstantMerge:
      return v1::STEP_KIND_CONSTANT_MERGE;
    case StepKind::kConstantHoist:
      return v1::STEP_KIND_CONSTANT_HOIST;
    case StepKind::kUnreachableBlocks:
    case StepKind::kRegionSimplify:
      return v1::STEP_KIND_REGION_SIMPLIFY;
    case StepKind::kPass:
      return v1::STEP_KIND_PASS;
    case StepKind::kCommit:
      return v1::STEP_KIND_COMMIT;
    case StepKind::kCse:
      return v1::STEP_KIND_CSE;
  }
  llvm_unreachable("unknown kind of step");
}

}  // namespace canon

#endif  // CANON_CORE_TRACE_STEP_KINDS_H_
