// Reading, writing and wording a record::Fault.

#ifndef CANON_CORE_RECOVERY_FAULT_H_
#define CANON_CORE_RECOVERY_FAULT_H_

#include <string>

#include "core/recovery/plan.pb.h"
#include "core/rewrite/attempt_key.h"

namespace canon {

AttemptKey KeyOf(const record::Fault& fault);

void SetKey(const AttemptKey& key, record::Fault& fault);

// Takes any bytes, and keeps the start of their first line.
void SetDetail(const std::string& detail, record::Fault& fault);

// What its culprit did, such as "crashed (SIGSEGV)".
std::string DescribeMisdeed(const record::Fault& fault);

// Such as "while parsing the input".
const char* DescribePhase(record::Phase phase);

// Such as "MLIR crashed (SIGSEGV) while parsing the input".
std::string DescribeFault(const record::Fault& fault);

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_FAULT_H_
