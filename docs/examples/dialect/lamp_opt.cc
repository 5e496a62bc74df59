// The lamp compiler's opt tool. Only one line of it is there for canond.

#include "canon/serve.h"
#include "lamp.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char** argv) {
  mlir::registerCanonicalizer();
  mlir::registerCSE();
  lamp::RegisterPasses();

  mlir::DialectRegistry registry;
  registry.insert<mlir::func::FuncDialect>();
  lamp::RegisterDialect(registry);

  canon::ServeIfCanond(argc, argv, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "The lamp compiler\n", registry));
}
