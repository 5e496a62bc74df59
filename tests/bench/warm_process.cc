// Times what a script cannot: one RPC, and the floor, which is MLIR's own work
// on one thread in a context that has its dialects and patterns ready.
//
// Usage: warm_process
// Each question has three lines: `floor` or an address, a file, and a pipeline,
// which is empty for one canonicalization. The answer is a line `SECONDS SIZE`,
// followed by that many bytes of IR.

#include <chrono>
#include <iostream>
#include <map>
#include <memory>
#include <string>

#include "client/client.h"
#include "core/ir/dialects.h"
#include "core/patterns/pattern_set.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "support/files.h"
#include "support/mutexes.h"

namespace canon {
namespace {

using Clock = std::chrono::steady_clock;

void Report(Clock::time_point start, const std::string& output) {
  const std::chrono::duration<double> time = Clock::now() - start;
  std::cout << time.count() << " " << output.size() << "\n"
            << output << std::flush;
}

void TimeFloor(const mlir::DialectRegistry& registry, const std::string& text,
               const std::string& pipeline) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.disableMultithreading();
  context.allowUnregisteredDialects();
  context.getDiagEngine().registerHandler([](mlir::Diagnostic&) {});
  // A context renames a resource that it has seen before, so another one finds
  // the dialects.
  mlir::MLIRContext scout(registry, mlir::MLIRContext::Threading::DISABLED);
  scout.allowUnregisteredDialects();
  scout.getDiagEngine().registerHandler([](mlir::Diagnostic&) {});
  const bool has_resources =
      text.find("dialect_resources") != std::string::npos ||
      text.starts_with("ML\xefR");
  if (!mlir::parseSourceString<mlir::ModuleOp>(
          text, has_resources ? &scout : &context))
    return Report(Clock::now(), "");
  for (const mlir::Dialect* each : scout.getLoadedDialects())
    context.getOrLoadDialect(each->getNamespace());
  mlir::PassManager passes(&context, mlir::ModuleOp::getOperationName());
  if (!pipeline.empty()) {
    static_cast<mlir::OpPassManager&>(passes) =
        mlir::parsePassPipeline(pipeline).value();
    (void)passes.run(*mlir::OwningOpRef<mlir::ModuleOp>(
        mlir::ModuleOp::create(mlir::UnknownLoc::get(&context))));
  }
  const PatternSet patterns(context);

  const Clock::time_point start = Clock::now();
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
  if (pipeline.empty()) {
    (void)mlir::applyPatternsGreedily(
        *module, patterns.frozen(),
        mlir::GreedyRewriteConfig()
            .setUseTopDownTraversal(true)
            .setRegionSimplificationLevel(
                mlir::GreedySimplifyRegionLevel::Normal));
  } else {
    (void)passes.run(*module);
  }
  std::string output;
  if (mlir::succeeded(mlir::verify(*module))) {
    llvm::raw_string_ostream stream(output);
    module.get().print(stream, mlir::OpPrintingFlags().assumeVerified());
    stream << '\n';
  }
  Report(start, output);
}

void TimeRpc(const Client& client, const std::string& text) {
  v1::CanonicalizeRequest request;
  request.set_input(text);
  request.mutable_input_options()->set_allow_unregistered_dialects(true);
  const Clock::time_point start = Clock::now();
  Report(start, client.Canonicalize(request).value().output());
}

}  // namespace
}  // namespace canon

int main() {
  canon::UseFastMutexes();
  mlir::DialectRegistry registry;
  canon::RegisterUpstreamDialects(registry);
  mlir::registerAllPasses();
  std::map<std::string, canon::Client> clients;
  for (std::string where, path, pipeline; std::getline(std::cin, where) &&
                                          std::getline(std::cin, path) &&
                                          std::getline(std::cin, pipeline);) {
    const std::string text = canon::ReadInput(path).value();
    if (where == "floor") {
      canon::TimeFloor(registry, text, pipeline);
      continue;
    }
    if (!clients.contains(where)) {
      clients.emplace(where, canon::Client::Connect(where).value());
    }
    canon::TimeRpc(clients.at(where), text);
  }
  return 0;
}
