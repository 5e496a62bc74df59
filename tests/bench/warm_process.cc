// Times what a script cannot: one RPC, and the floor, which is MLIR's own work
// on one thread in a context that has its dialects and patterns ready.
//
// Usage: warm_process
// It answers each line `floor FILE` or `ADDRESS FILE` of its input with a line
// `SECONDS SIZE`, followed by that many bytes of canonical IR.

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
#include "mlir/Parser/Parser.h"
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

void TimeFloor(const mlir::DialectRegistry& registry, const std::string& text) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.disableMultithreading();
  context.allowUnregisteredDialects();
  context.getDiagEngine().registerHandler([](mlir::Diagnostic&) {});
  const auto parse = [&] {
    return mlir::parseSourceString<mlir::ModuleOp>(text, &context);
  };
  if (!parse()) return Report(Clock::now(), "");
  const PatternSet patterns(context);

  const Clock::time_point start = Clock::now();
  const mlir::OwningOpRef<mlir::ModuleOp> module = parse();
  (void)mlir::applyPatternsGreedily(
      *module, patterns.frozen(),
      mlir::GreedyRewriteConfig()
          .setUseTopDownTraversal(true)
          .setRegionSimplificationLevel(
              mlir::GreedySimplifyRegionLevel::Normal));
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
  std::map<std::string, canon::Client> clients;
  for (std::string where, path;
       std::cin >> where >> std::ws && std::getline(std::cin, path);) {
    const std::string text = canon::ReadInput(path).value();
    if (where == "floor") {
      canon::TimeFloor(registry, text);
      continue;
    }
    if (!clients.contains(where)) {
      clients.emplace(where, canon::Client::Connect(where).value());
    }
    canon::TimeRpc(clients.at(where), text);
  }
  return 0;
}
