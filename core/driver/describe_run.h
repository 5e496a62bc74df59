// The parts of a stored run that come from its request and its response.

#ifndef CANON_CORE_DRIVER_DESCRIBE_RUN_H_
#define CANON_CORE_DRIVER_DESCRIBE_RUN_H_

#include "core/driver/job.h"
#include "core/trace/record.pb.h"

namespace canon {

// An anonymous job's request is stored without its name and labels.
v1::CanonicalizeRequest RequestToStore(const Job& job);

// Sets the run's info, diagnostics, recoveries and plan.
void DescribeRun(const Job& job, const record::Plan& plan,
                 const v1::CanonicalizeResponse& response, record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_DESCRIBE_RUN_H_
