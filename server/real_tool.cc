#include "server/real_tool.h"

#include "core/driver/compiler_instance.h"
#include "core/passes/passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

namespace canon {

int RunRealTool(int argc, char** argv, const EngineOptions& engine) {
  RegisterPasses();
  mlir::DialectRegistry registry;
  CompilerInstance(engine).registry().appendTo(registry);
  argv[1] = argv[0];
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc - 1, argv + 1, "MLIR modular optimizer driver\n", registry));
}

}  // namespace canon
