// mlir-opt with the dialects and passes that MLIR's own tests use.

#include "canon/serve.h"
#include "core/ir/test_dialects.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "register.h"

// tools/bazel/system_libs.bzl generates this from MLIR's archives.
void RegisterMlirTestPasses();

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  RegisterUpstream(registry);
  canon::RegisterTestDialects(registry);
  RegisterMlirTestPasses();
  canon::ServeIfCanond(argc, argv, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "MLIR's own dialects\n", registry));
}
