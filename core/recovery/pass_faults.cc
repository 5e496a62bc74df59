#include "core/recovery/pass_faults.h"

#include "core/recovery/fault.h"
#include "core/recovery/time_limit.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace canon {
namespace {

// Each function costs a copy of all the declarations.
constexpr size_t kMaxIsolatedFunctions = 1000;

std::vector<mlir::Operation*> FindDefinitions(mlir::Operation* root) {
  std::vector<mlir::Operation*> found;
  root->walk<mlir::WalkOrder::PreOrder>(
      [&](mlir::FunctionOpInterface function) {
        if (!function.isExternal()) found.push_back(function);
        return mlir::WalkResult::skip();
      });
  return found;
}

// Calls `visit` with a copy of `root` for each of its functions, in which the
// others are mere declarations.
void ForEachIsolated(mlir::Operation* root,
                     llvm::function_ref<void(size_t, mlir::Operation*)> visit) {
  const mlir::OwningOpRef<mlir::Operation*> declarations(root->clone());
  const std::vector<mlir::Operation*> functions =
      FindDefinitions(*declarations);
  std::vector<mlir::Region> bodies(functions.size());
  for (auto [function, body] : llvm::zip(functions, bodies))
    body.takeBody(function->getRegion(0));
  for (size_t i = 0; i < functions.size(); ++i) {
    functions[i]->getRegion(0).takeBody(bodies[i]);
    const mlir::OwningOpRef<mlir::Operation*> copy(declarations.get()->clone());
    bodies[i].takeBody(functions[i]->getRegion(0));
    visit(i, *copy);
  }
}

}  // namespace

Verdict PassFaults::BeforePass(const PassRun& pass) {
  std::vector<const record::Fault*> faults;
  for (const record::Fault& fault : plan_.faults()) {
    if (IsPassFault(fault) && fault.module() == module_ &&
        fault.pattern() == pass.number)
      faults.push_back(&fault);
  }
  if (faults.empty()) return Verdict::kProceed;
  const record::Fault& fault = *faults.front();
  mlir::Operation* const where = Locate(pass, faults);
  cause_ = fault.cause();
  for (const v1::Diagnostic& each : fault.diagnostics()) diagnostics_.Add(each);
  diagnostics_.Add(v1::SEVERITY_ERROR, where->getLoc(),
                   "the pass " + pass.name + " on '" +
                       pass.op->getName().getStringRef().str() + "' " +
                       DescribeFailure(fault) +
                       (where == pass.op ? "" : " in this function") +
                       kHowToReduce);
  return Verdict::kSkip;
}

// The first of `faults` is that of the whole pass. A second is that of a
// function.
mlir::Operation* PassFaults::Locate(
    const PassRun& pass, const std::vector<const record::Fault*>& faults) {
  const std::vector<mlir::Operation*> functions = FindDefinitions(pass.op);
  if (faults.front()->cause() == v1::CAUSE_INVALID_IR &&
      !faults.front()->diagnostics().empty())
    return pass.op;
  if (functions.size() == 1) return functions.front();
  if (faults.size() > 1) {
    const auto function = llvm::find_if(functions, [&](mlir::Operation* each) {
      return ids_->Find(each) == faults.back()->op();
    });
    const bool is_same_fault =
        DescribeFailure(*faults.back()) == DescribeFailure(*faults.front());
    return is_same_fault && function != functions.end() ? *function : pass.op;
  }
  if (faults.front()->cause() == v1::CAUSE_INVALID_IR ||
      functions.size() > kMaxIsolatedFunctions)
    return pass.op;
  ForEachIsolated(pass.op, [&](size_t index, mlir::Operation* copy) {
    // The step is that of the first fault, so that the planner keeps both.
    progress_.SetPass({.step = faults.front()->step(),
                       .op = ids_->Of(functions[index]),
                       .pattern = pass.number,
                       .kind = StepKind::kPass},
                      pass.name);
    progress_.EnterPass({TimeoutClass::kUsual, TimeScaleForPass(copy)});
    pass.run_on_copy(copy);
    progress_.LeavePass();
  });
  return pass.op;
}

}  // namespace canon
