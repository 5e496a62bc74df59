// Flang's fir-opt, with the pipeline of `flang -O2` as the flag -O2.

#include <utility>

#include "canon/serve.h"
#include "flang/Optimizer/CodeGen/CodeGen.h"
#include "flang/Optimizer/HLFIR/Passes.h"
#include "flang/Optimizer/OpenACC/Passes.h"
#include "flang/Optimizer/OpenMP/Passes.h"
#include "flang/Optimizer/Passes/Pipelines.h"
#include "flang/Optimizer/Support/InitFIR.h"
#include "flang/Optimizer/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

namespace {

void AddO2Passes(mlir::OpPassManager& pipeline) {
  MLIRToLLVMPassPipelineConfig config(llvm::OptimizationLevel::O2);
  config.AliasAnalysis = true;
  config.LoopVersioning = true;
  fir::registerDefaultInlinerPass(config);

  // Flang adds its passes only to a PassManager, so one borrows the pipeline.
  mlir::MLIRContext unused(mlir::MLIRContext::Threading::DISABLED);
  mlir::PassManager manager(&unused);
  mlir::OpPassManager& borrowed = manager;
  borrowed = std::move(pipeline);
  fir::createMLIRToLLVMPassPipeline(manager, config);
  pipeline = std::move(borrowed);
}

}  // namespace

int main(int argc, char** argv) {
  fir::support::registerMLIRPassesForFortranTools();
  fir::registerOptCodeGenPasses();
  fir::registerOptTransformPasses();
  fir::acc::registerFIROpenACCPasses();
  flangomp::registerFlangOpenMPPasses();
  hlfir::registerHLFIRPasses();
  mlir::PassPipelineRegistration<>(
      "O2", "Optimize HLFIR and lower it to the LLVM dialect", AddO2Passes);

  mlir::DialectRegistry registry;
  fir::support::registerDialects(registry);
  fir::support::addFIRExtensions(registry);
  registry.insert<mlir::memref::MemRefDialect>();

  canon::ServeIfCanond(argc, argv, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Flang's optimizer\n", registry));
}
