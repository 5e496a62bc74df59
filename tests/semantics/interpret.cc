// Runs the calls in a module's @main with the checker's interpreter.
//
// It reads standard input. For each call it writes one line, which has what the
// callee prints, or else "undefined" or "stopped".

#include "core/check/copier.h"
#include "core/check/format_value.h"
#include "core/check/machine.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"

namespace canon::check {
namespace {

void RunCall(const Node& call, mlir::ModuleOp module, Copier& copier) {
  const NodePtr callee = copier.CopyFunction(module.lookupSymbol(
      llvm::cast<mlir::SymbolRefAttr>(call.Find("callee"))));
  const Dictionary dictionary;
  Inputs inputs(/*test=*/1, dictionary);
  Machine machine(inputs, {.is_source = true, .fuel = 1'000'000});
  Values arguments;
  for (const Variable& operand : call.operands)
    arguments.push_back(machine.ValueOf(operand));
  machine.Run(callee->regions[0], arguments);
  if (!machine.ok() || !machine.lacking().empty()) {
    llvm::outs() << (machine.status() == Machine::Status::kUndefined
                         ? "undefined\n"
                         : "stopped\n");
    return;
  }
  for (const Event& event : machine.events())
    llvm::outs() << FormatValue(event.values[0], event.variables[0].type)
                 << " ";
  llvm::outs() << "\n";
}

}  // namespace
}  // namespace canon::check

int main() {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::MLIRContext context(registry);
  auto module = mlir::parseSourceFile<mlir::ModuleOp>("-", &context);
  if (!module) return 1;
  canon::check::Copier copier;
  const canon::check::NodePtr calls =
      copier.CopyFunction(module->lookupSymbol("main"));
  for (const canon::check::NodePtr& op : calls->regions[0][0].ops) {
    if (op->is_call) canon::check::RunCall(*op, *module, copier);
  }
  return 0;
}
