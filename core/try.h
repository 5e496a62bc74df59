// One try at a run, from start to end: parse, verify, rewrite, verify, print.

#ifndef CANON_CORE_TRY_H_
#define CANON_CORE_TRY_H_

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/context_pool.h"
#include "core/ir/crew.h"
#include "core/run_control.h"
#include "core/trace/tracer.h"

namespace canon {

// `tracer` may be null.
absl::StatusOr<TryResult> ExecuteTry(const v1::CanonicalizeRequest& request,
                                     const record::Plan& plan,
                                     const RunControl& control,
                                     ContextPool& contexts, const Crew& crew,
                                     Tracer* tracer);

}  // namespace canon

#endif  // CANON_CORE_TRY_H_
