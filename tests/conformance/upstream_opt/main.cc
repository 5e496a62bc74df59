#include "canon/serve.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "register.h"

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  RegisterUpstream(registry);
  canon::ServeIfCanond(argc, argv, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "MLIR's own dialects\n", registry));
}
