// Exports a run as one page that needs nothing but a browser.

#ifndef CANON_SERVER_EXPORT_HTML_H_
#define CANON_SERVER_EXPORT_HTML_H_

#include <string>

#include "absl/status/statusor.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"

namespace canon {

// If `diffs` is an error, the page shows it in their place.
std::string ExportHtml(const record::Run& run,
                       const absl::StatusOr<Snapshots>& diffs);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_HTML_H_
