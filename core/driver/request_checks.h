// Refuses a request whose options are out of range, or do not go together.

#ifndef CANON_CORE_DRIVER_REQUEST_CHECKS_H_
#define CANON_CORE_DRIVER_REQUEST_CHECKS_H_

#include "absl/status/status.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/driver/compiler_instance.h"
#include "core/passes/pipeline.h"

namespace canon {

inline constexpr char kCrashReproducer[] =
    "--mlir-pass-pipeline-crash-reproducer=";

absl::Status CheckOptions(const v1::CanonicalizeRequest& request);

// These two are for a request with flags. `pass` is a canonicalize.
absl::Status CheckFitsFlags(const v1::CanonicalizeRequest& request);
absl::Status CheckMlirTakes(const v1::CanonicalizeRequest& request,
                            const PipelineElement& pass,
                            CompilerInstance& compiler);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_REQUEST_CHECKS_H_
