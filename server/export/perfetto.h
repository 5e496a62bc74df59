// Exports a run's steps as a timeline, in the trace-event JSON that Perfetto
// opens.

#ifndef CANON_SERVER_EXPORT_PERFETTO_H_
#define CANON_SERVER_EXPORT_PERFETTO_H_

#include "core/index/indexed_run.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {

// A step lasts from the end of the one before it, and so includes the attempts
// that failed in between. Without `has_times`, all steps take no time.
void ExportPerfetto(const IndexedRun& run, bool has_times,
                    llvm::raw_ostream& out);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_PERFETTO_H_
