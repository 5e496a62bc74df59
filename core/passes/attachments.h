// Loads the transform scripts and PDL patterns that come with a request. Errors
// in them are reported to the context.

#ifndef CANON_CORE_PASSES_ATTACHMENTS_H_
#define CANON_CORE_PASSES_ATTACHMENTS_H_

#include <memory>
#include <string>
#include <vector>

#include "mlir/IR/PatternMatch.h"

namespace canon {

// It borrows the request's strings.
struct Attachment {
  const std::string& name;
  const std::string& contents;
};

// Puts the scripts where the transform interpreter looks for its library.
mlir::LogicalResult LoadTransformScripts(llvm::ArrayRef<Attachment> scripts,
                                         mlir::MLIRContext& context);

// Makes a pattern of each pdl.pattern, under its own name.
mlir::FailureOr<std::vector<std::unique_ptr<mlir::RewritePattern>>>
CompilePatterns(llvm::ArrayRef<Attachment> modules, mlir::MLIRContext& context);

}  // namespace canon

#endif  // CANON_CORE_PASSES_ATTACHMENTS_H_
