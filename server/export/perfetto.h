// Exports a run's steps as a timeline, in the trace-event JSON that Perfetto
// opens.

#ifndef CANON_SERVER_EXPORT_PERFETTO_H_
#define CANON_SERVER_EXPORT_PERFETTO_H_

#include <string>

#include "core/trace/record.pb.h"

namespace canon {

// A step lasts from the end of the one before it, and so includes the attempts
// that failed in between.
std::string ExportPerfetto(const record::Run& run);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_PERFETTO_H_
