// A fixture for tests that work on IR: a context with every dialect at hand.

#ifndef CANON_CORE_TESTING_IR_TEST_BASE_H_
#define CANON_CORE_TESTING_IR_TEST_BASE_H_

#include <string>

#include "core/ir/dialects.h"
#include "gtest/gtest.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Parser/Parser.h"

namespace canon {

class IrTest : public testing::Test {
 protected:
  IrTest() {
    RegisterUpstreamDialects(registry);
    context.appendDialectRegistry(registry);
  }

  mlir::OwningOpRef<mlir::ModuleOp> Parse(llvm::StringRef text) {
    auto module = mlir::parseSourceString<mlir::ModuleOp>(text, &context, "in");
    EXPECT_TRUE(module) << text.str();
    return module;
  }

  static std::string Print(mlir::Operation* op, bool locations = false) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    op->print(
        stream,
        mlir::OpPrintingFlags().enableDebugInfo(locations).useLocalScope());
    return text;
  }

  mlir::DialectRegistry registry;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

}  // namespace canon

#endif  // CANON_CORE_TESTING_IR_TEST_BASE_H_
