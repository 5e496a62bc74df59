// One run from start to end: parse, verify, rewrite, verify, print.

#ifndef CANON_CORE_RUN_H_
#define CANON_CORE_RUN_H_

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/context_pool.h"
#include "core/rewrite/options.h"
#include "core/run_control.h"

namespace canon {

// `options` are the resolved options of `request`.
absl::StatusOr<v1::CanonicalizeResponse> ExecuteRun(
    const v1::CanonicalizeRequest& request, const RewriteOptions& options,
    const RunControl& control, ContextPool& contexts);

}  // namespace canon

#endif  // CANON_CORE_RUN_H_
