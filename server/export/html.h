// Exports a run as one page that needs nothing but a browser.

#ifndef CANON_SERVER_EXPORT_HTML_H_
#define CANON_SERVER_EXPORT_HTML_H_

#include <string>

#include "absl/status/status.h"
#include "core/index/indexed_run.h"
#include "llvm/Support/raw_ostream.h"
#include "server/export/replayed_parts.h"

namespace canon {

// If it fails, it has written nothing.
absl::Status ExportHtml(const IndexedRun& run, const Replays& replays,
                        llvm::raw_ostream& out);

// Returns the page without a run, which loads the parts that it needs.
std::string LivePage();

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_HTML_H_
