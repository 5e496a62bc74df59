#include "core/passes/unwatched.h"

#include "mlir/IR/OperationSupport.h"

namespace canon {

void RunUnwatched(Stepper& stepper, const PassRun& pass,
                  llvm::function_ref<void()> run) {
  OpIds& ids = stepper.ids();
  const auto for_each_inner_op = [&](auto visit) {
    for (mlir::Region& region : pass.op->getRegions())
      region.walk<mlir::WalkOrder::PreOrder>(visit);
  };
  const mlir::OperationFingerPrint before(pass.op);
  // A new op may get the address of one that the pass has destroyed.
  for_each_inner_op([&](mlir::Operation* op) { ids.Forget(op); });
  run();
  for_each_inner_op([&](mlir::Operation* op) { ids.Of(op); });

  const PatternInfo info = {.index = pass.number,
                            .name = pass.name,
                            .full_name = "",
                            .labels = {},
                            .dialect = ""};
  if (!stepper.Begin(StepKind::kPass, pass.op, &info)) return;
  if (mlir::OperationFingerPrint(pass.op) != before) stepper.NoteSilentChange();
  stepper.EndLastEdit();
}

}  // namespace canon
