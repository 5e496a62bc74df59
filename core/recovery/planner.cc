#include "core/recovery/planner.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/recovery/fault.h"

namespace canon {
namespace {

// A check costs about a tenth of an execution.
constexpr int64_t kCheckpointsPerExecution = 16;

// This leaves room for a search before each fault.
constexpr int kMaxExecutions = 6 * kMaxFaults;

constexpr int kMaxFaultsOfChecker = 8;

int64_t StrideOf(const record::Search& search) {
  const int64_t steps = search.bad_step() - search.good_step();
  return std::max<int64_t>(
      1, (steps + kCheckpointsPerExecution - 1) / kCheckpointsPerExecution);
}

// Returns whether an earlier step may be what brought `fault` about.
bool MayBeSymptom(const record::Fault& fault) {
  return fault.phase() == record::PHASE_REWRITE ||
         fault.phase() == record::PHASE_VERIFY_OUTPUT ||
         fault.phase() == record::PHASE_PRINT;
}

// Returns whether memory ran out with no one attempt to blame.
bool HasOutgrownMemory(const record::Fault& fault) {
  return fault.cause() == v1::CAUSE_OUT_OF_MEMORY &&
         fault.phase() != record::PHASE_ATTEMPT &&
         fault.phase() != record::PHASE_CHECK;
}

}  // namespace

bool IsCheckpoint(const record::Search& search, int64_t step) {
  return step == search.bad_step() ||
         (step > search.good_step() && step < search.bad_step() &&
          (step - search.good_step()) % StrideOf(search) == 0);
}

bool Planner::DropTraceFor(const record::Fault& fault) {
  if (plan_.is_untraced() || !HasOutgrownMemory(fault)) return false;
  plan_.set_is_untraced(true);
  return true;
}

absl::Status Planner::Learn(record::Fault fault) {
  if (++executions_ >= kMaxExecutions) {
    return absl::InternalError(absl::StrCat(
        "gave up after ", executions_, " executions: ", DescribeFault(fault)));
  }
  if (fault.phase() == record::PHASE_CHECK) {
    plan_.add_unchecked_steps(fault.step());
    plan_.set_is_unchecked(plan_.unchecked_steps_size() >= kMaxFaultsOfChecker);
    return absl::OkStatus();
  }
  if (HasOutgrownMemory(fault))
    return absl::ResourceExhaustedError(DescribeFault(fault));
  const record::Search& search = plan_.search();
  const bool searched_in_vain =
      plan_.has_search() &&
      search.good_step() == search.symptom().step_before_pass() &&
      search.symptom().module() == fault.module() &&
      search.bad_step() >= fault.step();
  if (fault.phase() == record::PHASE_AUDIT) {
    Narrow(fault);
  } else if (MayBeSymptom(fault) && fault.step() > fault.step_before_pass() &&
             !searched_in_vain) {
    // The pass manager has verified the IR that the pass began with.
    plan_.mutable_search()->set_good_step(fault.step_before_pass());
    plan_.mutable_search()->set_bad_step(fault.step());
    *plan_.mutable_search()->mutable_symptom() = std::move(fault);
  } else if (fault.phase() == record::PHASE_FINISH) {
    return absl::InternalError(DescribeFault(fault));
  } else {
    Add(std::move(fault));
  }
  return absl::OkStatus();
}

void Planner::Narrow(const record::Fault& checkpoint) {
  record::Search& search = *plan_.mutable_search();
  const int64_t stride = StrideOf(search);
  const int64_t passed = (checkpoint.step() - search.good_step() - 1) / stride;
  search.set_good_step(search.good_step() + passed * stride);
  search.set_bad_step(checkpoint.step());
  if (search.bad_step() - search.good_step() > 1) return;

  record::Fault fault = checkpoint;
  fault.set_phase(record::PHASE_ATTEMPT);
  if (search.symptom().pass() == fault.pass())
    *fault.mutable_diagnostics() = search.symptom().diagnostics();
  if (fault.cause() != v1::CAUSE_INVALID_IR) {
    fault.set_detail("MLIR " + DescribeFailure(fault) + " over it");
    fault.set_cause(v1::CAUSE_INVALID_IR);
  }
  Add(std::move(fault));
}

void Planner::Add(record::Fault fault) {
  // Unless the whole pass is left out, it will report these again.
  if (!IsPassFault(fault)) fault.clear_diagnostics();
  // The steps after this fault will be different now, which makes the keys of
  // later faults meaningless.
  const auto is_void = [&](const record::Fault& known) {
    if (known.module() != fault.module()) {
      return known.module() > fault.module();
    }
    return fault.phase() != record::PHASE_ATTEMPT ||
           known.step() > fault.step();
  };
  auto& faults = *plan_.mutable_faults();
  faults.erase(std::remove_if(faults.begin(), faults.end(), is_void),
               faults.end());
  if (fault.phase() == record::PHASE_ATTEMPT) {
    fault.set_is_last(++faults_ >= kMaxFaults);
  }
  *faults.Add() = std::move(fault);
  plan_.clear_search();
}

}  // namespace canon
