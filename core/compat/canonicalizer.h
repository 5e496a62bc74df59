// MLIR 21's canonicalize loads the `ub` dialect, so a rewrite may build poison
// in any module. MLIR 22's loads none. These functions are thread-safe.

#ifndef CANON_CORE_COMPAT_CANONICALIZER_H_
#define CANON_CORE_COMPAT_CANONICALIZER_H_

namespace mlir {
class DialectRegistry;
class MLIRContext;
}  // namespace mlir

namespace canon {

// Returns the dialects that MLIR's canonicalize depends on.
const mlir::DialectRegistry& CanonicalizerDialects();

// Loads them, as a pass manager would.
void LoadCanonicalizerDialects(mlir::MLIRContext& context);

}  // namespace canon

#endif  // CANON_CORE_COMPAT_CANONICALIZER_H_
