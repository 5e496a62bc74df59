#ifndef CANON_TESTS_CONFORMANCE_UPSTREAM_OPT_REGISTER_H_
#define CANON_TESTS_CONFORMANCE_UPSTREAM_OPT_REGISTER_H_

namespace mlir {
class DialectRegistry;
}  // namespace mlir

// Registers the dialects and passes of an mlir-opt that was built without
// tests.
void RegisterUpstream(mlir::DialectRegistry& registry);

#endif  // CANON_TESTS_CONFORMANCE_UPSTREAM_OPT_REGISTER_H_
