// Checks the options of a request, and turns them into those of the engine.

#ifndef CANON_CORE_CONFIG_H_
#define CANON_CORE_CONFIG_H_

#include <optional>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/passes/stage.h"
#include "core/patterns/catalog.h"
#include "core/rewrite/options.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

struct Settings {
  // Without a pipeline, the one canonicalization. With one, what holds for all
  // of it: the location policy, the step to stop after, and strictness.
  Stage whole;
  std::optional<Pipeline> pipeline;
  bool uses_locations = false;
};

// Checks every option of `request` but the names of patterns and passes.
absl::StatusOr<Settings> ResolveSettings(
    const v1::CanonicalizeRequest& request);

// Checks those too. Calls `catalog`, which is slow the first time, only if
// there are filters.
absl::Status CheckRequest(const v1::CanonicalizeRequest& request,
                          llvm::function_ref<const Catalog&()> catalog);

}  // namespace canon

#endif  // CANON_CORE_CONFIG_H_
