#include "core/recovery/progress_marker.h"

#include <algorithm>

#include "core/recovery/fault.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {

void ProgressMarker::Reset() {
  EndParallelWork();
  has_run_in_parallel_ = false;
  module_ = 0;
  last_step_ = {};
  SetPass({}, "");
  Enter(record::PHASE_SETUP);
}

void ProgressMarker::SetPass(const AttemptKey& key, llvm::StringRef name) {
  pass_key_ = key;
  is_in_pass_ = false;
  pass_name_ = {};
  llvm::copy(name.take_front(pass_name_.size()), pass_name_.begin());
  diagnostics_size_ = 0;
}

std::string ProgressMarker::pass_name() const {
  return {pass_name_.begin(), std::ranges::find(pass_name_, '\0')};
}

void ProgressMarker::EnterPass(TimeLimit limit) {
  is_in_pass_ = true;
  pass_limit_ = limit;
  BeginAttempt(pass_key_, limit);
}

void ProgressMarker::LeavePass() {
  is_in_pass_ = false;
  Enter(record::PHASE_REWRITE);
}

void ProgressMarker::NoteDiagnostic(const v1::Diagnostic& diagnostic) {
  if (pass_key_.pattern == 0) return;
  record::Fault holder;
  *holder.add_diagnostics() = diagnostic;
  const std::string bytes = holder.SerializeAsString();
  if (bytes.size() > diagnostics_.size() - diagnostics_size_) return;
  diagnostics_size_ +=
      bytes.copy(&diagnostics_[diagnostics_size_], bytes.size());
}

record::Fault ProgressMarker::Here(v1::Cause cause,
                                   const std::string& detail) const {
  record::Fault fault = Blame(phase() == record::PHASE_ATTEMPT ? attempt_
                              : phase() == record::PHASE_AUDIT ? suspect_
                                                               : last_step_,
                              cause);
  fault.set_phase(phase());
  if (phase() == record::PHASE_CHECK) fault.set_step(checked_step_);
  if (cause == v1::CAUSE_HANG) fault.set_time_scale(time_limit().scale);
  SetDetail(detail, fault);
  if (pass_key_.pattern != 0) {
    fault.set_pass(pass_key_.pattern);
    fault.set_step_before_pass(pass_key_.step - 1);
    // A dying worker may have overwritten the size.
    record::Fault holder;
    if (holder.ParseFromArray(diagnostics_.data(),
                              static_cast<int>(std::min(
                                  diagnostics_size_, diagnostics_.size())))) {
      fault.mutable_diagnostics()->Swap(holder.mutable_diagnostics());
    }
  }
  return fault;
}

record::Fault ProgressMarker::Blame(const AttemptKey& key,
                                    v1::Cause cause) const {
  record::Fault fault;
  fault.set_phase(record::PHASE_ATTEMPT);
  fault.set_module(module_);
  fault.set_cause(cause);
  SetKey(key, fault);
  return fault;
}

}  // namespace canon
