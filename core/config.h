// Checks the options of a request, and turns them into those of the rewrite
// engine.

#ifndef CANON_CORE_CONFIG_H_
#define CANON_CORE_CONFIG_H_

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/patterns/catalog.h"
#include "core/rewrite/options.h"

namespace canon {

// Checks every option of `request` but the entries of its filters.
absl::StatusOr<RewriteOptions> ResolveOptions(
    const v1::CanonicalizeRequest& request);

// Fails for an entry that matches nothing.
absl::Status CheckFilters(const v1::Config& config, const Catalog& catalog);

}  // namespace canon

#endif  // CANON_CORE_CONFIG_H_
