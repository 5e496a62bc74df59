// The transform scripts and PDL patterns that come with a request. What is
// wrong with one is told to the context.

#ifndef CANON_CORE_PASSES_ATTACHMENTS_H_
#define CANON_CORE_PASSES_ATTACHMENTS_H_

#include <memory>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

// Puts the scripts where the transform interpreter looks for its library.
mlir::LogicalResult LoadTransformScripts(const v1::CanonicalizeRequest& request,
                                         mlir::MLIRContext& context);

// Makes a pattern of each pdl.pattern, under its own name.
mlir::FailureOr<std::vector<std::unique_ptr<mlir::RewritePattern>>>
CompilePatterns(const v1::CanonicalizeRequest& request,
                mlir::MLIRContext& context);

}  // namespace canon

#endif  // CANON_CORE_PASSES_ATTACHMENTS_H_
