// Lets a dying worker say what it died of.

#ifndef CANON_SERVER_SANDBOX_CHILD_CRASH_HANDLER_H_
#define CANON_SERVER_SANDBOX_CHILD_CRASH_HANDLER_H_

#include <cstddef>

#include "server/sandbox/crash_record.h"

namespace canon {

// From now on a crash is noted in `crash_record`, and ends the process without
// a core dump. Call it once, at the start of the thread whose stack of
// `stack_bytes` may overflow.
void ReportCrashesTo(CrashRecord& crash_record, size_t stack_bytes);

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_CRASH_HANDLER_H_
