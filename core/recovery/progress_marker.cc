#include "core/recovery/progress_marker.h"

#include "core/recovery/fault.h"

namespace canon {

void ProgressMarker::Reset() {
  EndParallelWork();
  has_run_in_parallel_ = false;
  module_ = 0;
  last_step_ = {};
  Enter(record::PHASE_SETUP);
}

record::Fault ProgressMarker::Here(v1::Cause cause,
                                   const std::string& detail) const {
  record::Fault fault =
      Blame(phase() == record::PHASE_ATTEMPT ? attempt_ : last_step_, cause);
  fault.set_phase(phase());
  if (cause == v1::CAUSE_HANG) fault.set_time_scale(time_limit().scale);
  SetDetail(detail, fault);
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
