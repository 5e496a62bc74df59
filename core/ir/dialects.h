// Registers the dialects that the engine knows by itself.

#ifndef CANON_CORE_IR_DIALECTS_H_
#define CANON_CORE_IR_DIALECTS_H_

#include "llvm/ADT/StringRef.h"

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

// Registers what mlir-opt registers: every upstream dialect and extension, and
// MLIR's `test` dialects, which real test suites use as stand-in ops.
void RegisterUpstreamDialects(mlir::DialectRegistry& registry);

bool IsUpstreamDialect(llvm::StringRef name);

}  // namespace canon

#endif  // CANON_CORE_IR_DIALECTS_H_
