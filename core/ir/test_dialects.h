// The dialects and transform ops that mlir-opt has for MLIR's own tests.

#ifndef CANON_CORE_IR_TEST_DIALECTS_H_
#define CANON_CORE_IR_TEST_DIALECTS_H_

#include "mlir/IR/DialectRegistry.h"

// MLIR installs these libraries, but not their headers.
// NOLINTBEGIN(readability-identifier-naming)
namespace test {
void registerIrdlTestDialect(mlir::DialectRegistry&);
void registerTestDialect(mlir::DialectRegistry&);
void registerTestDynDialect(mlir::DialectRegistry&);
void registerTestTilingInterfaceTransformDialectExtension(
    mlir::DialectRegistry&);
void registerTestTransformDialectExtension(mlir::DialectRegistry&);
void registerTestTransformsTransformDialectExtension(mlir::DialectRegistry&);
}  // namespace test
// NOLINTEND(readability-identifier-naming)

namespace canon {

inline void RegisterTestDialects(mlir::DialectRegistry& registry) {
  test::registerIrdlTestDialect(registry);
  test::registerTestDialect(registry);
  test::registerTestDynDialect(registry);
  test::registerTestTilingInterfaceTransformDialectExtension(registry);
  test::registerTestTransformDialectExtension(registry);
  test::registerTestTransformsTransformDialectExtension(registry);
}

}  // namespace canon

#endif  // CANON_CORE_IR_TEST_DIALECTS_H_
