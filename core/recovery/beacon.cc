#include "core/recovery/beacon.h"

#include "core/recovery/fault.h"

namespace canon {

record::Fault Beacon::Here(v1::Cause cause, const std::string& detail) const {
  record::Fault fault =
      Blame(phase() == record::PHASE_ATTEMPT ? attempt_ : last_step_, cause);
  fault.set_phase(phase());
  fault.set_on_shortcut(on_shortcut());
  SetDetail(detail, fault);
  return fault;
}

record::Fault Beacon::Blame(const AttemptKey& key, v1::Cause cause) const {
  record::Fault fault;
  fault.set_phase(record::PHASE_ATTEMPT);
  fault.set_module(module_);
  fault.set_cause(cause);
  SetKey(key, fault);
  return fault;
}

}  // namespace canon
