// Reads and writes a record::Fault, and puts it into words.

#ifndef CANON_CORE_RECOVERY_FAULT_H_
#define CANON_CORE_RECOVERY_FAULT_H_

#include <string>

#include "core/recovery/plan.pb.h"
#include "core/rewrite/attempt_key.h"

namespace canon {

AttemptKey KeyOf(const record::Fault& fault);

void SetKey(const AttemptKey& key, record::Fault& fault);

// Returns whether a pass as a whole is to blame, and no rewrite in it.
inline bool IsPassFault(const record::Fault& fault) {
  return fault.phase() == record::PHASE_ATTEMPT &&
         IsPassEdit(KeyOf(fault).kind);
}

// Takes any bytes, and keeps the start of their first line.
void SetDetail(const std::string& detail, record::Fault& fault);

// Says what the culprit did, such as "crashed (SIGSEGV)".
std::string DescribeFailure(const record::Fault& fault);

// Returns a phrase such as "while parsing the input".
const char* DescribePhase(record::Phase phase);

// Returns a sentence such as "MLIR crashed (SIGSEGV) while parsing the input".
std::string DescribeFault(const record::Fault& fault);

// Returns text such as "the fold of 'arith.addi'".
std::string DescribeCulprit(v1::StepKind kind, const std::string& pattern,
                            const std::string& op);

// This ends each message about a rewrite or a pass that went wrong.
inline constexpr char kHowToReduce[] =
    "; `canon reduce` gives a small reproducer";

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_FAULT_H_
