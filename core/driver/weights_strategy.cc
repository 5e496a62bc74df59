#include "core/driver/weights_strategy.h"

#include <optional>
#include <set>
#include "core/weights/absent_weights.h"

namespace canon {
namespace {

class WeightsStrategy final : public Strategy, private Observer {
 public:
  WeightsStrategy(const Job& job, const Source& source)
      : weights_(source, job.input.location_name) {}

  std::unique_ptr<Module> Parse(
      llvm::function_ref<std::unique_ptr<Module>()> parse) override {
    return weights_.Parse(parse);
  }

  // The IR may be unsound if weights are already known to be needed.
  ModuleResult VerifyInput(mlir::ModuleOp, Phase verify) override {
    return weights_.Needed() ? v1::OUTCOME_NEEDS_WEIGHTS : verify();
  }

  ModuleResult VerifyAndPrint(mlir::ModuleOp module, Phase verify,
                              Phase print) override {
    module.walk([this](mlir::Operation* op) { weights_.NoteEqualTensors(op); });
    return weights_.Needed() ? v1::OUTCOME_NEEDS_WEIGHTS
                             : Strategy::VerifyAndPrint(module, verify, print);
  }

  Observer* observer() override { return this; }

  void Finish(v1::CanonicalizeResponse& response) override {
    for (const v1::Diagnostic& each : response.diagnostics())
      weights_.NoteDiagnostic(each);
    response.mutable_stand_ins();
    if (const std::optional<std::set<uint32_t>> needed = weights_.Needed()) {
      response = AskForWeights();
      response.mutable_stand_ins()->mutable_needed()->Add(needed->begin(),
                                                          needed->end());
    }
  }

 private:
  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint) override {
    weights_.NoteEqualTensors(op);
  }
  void notifyOperationModified(mlir::Operation* op) override {
    weights_.NoteEqualTensors(op);
  }

  AbsentWeights weights_;
};

}  // namespace

bool SuitsStandIns(const Job& job, const record::Plan& plan) {
  // A fault may have come from zeros that were read in the place of weights.
  return plan.faults().empty() && !plan.has_search() && job.arguments.empty() &&
         job.files.empty() && job.input.split_marker.empty() &&
         job.input.verify_diagnostics == v1::VERIFY_DIAGNOSTICS_UNSPECIFIED &&
         !job.output.format.printing.getLargeResourceStringLimit();
}

v1::CanonicalizeResponse AskForWeights() {
  v1::CanonicalizeResponse response;
  response.set_outcome(v1::OUTCOME_NEEDS_WEIGHTS);
  response.mutable_stand_ins();
  return response;
}

std::unique_ptr<Strategy> MakeWeightsStrategy(const Job& job,
                                              const Source& source) {
  return std::make_unique<WeightsStrategy>(job, source);
}

}  // namespace canon
