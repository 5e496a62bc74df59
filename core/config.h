// Turns the options of a request into those of the rewrite engine.

#ifndef CANON_CORE_CONFIG_H_
#define CANON_CORE_CONFIG_H_

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/patterns/catalog.h"
#include "core/rewrite/options.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

// Checks every option of `request`. Calls `catalog`, which is slow the first
// time, only if the request has filters.
absl::StatusOr<RewriteOptions> ResolveOptions(
    const v1::CanonicalizeRequest& request,
    llvm::function_ref<const Catalog&()> catalog);

}  // namespace canon

#endif  // CANON_CORE_CONFIG_H_
