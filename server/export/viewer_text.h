// Writes lines of a run's input or output for the viewer, with the ops that
// their text belongs to.

#ifndef CANON_SERVER_EXPORT_VIEWER_TEXT_H_
#define CANON_SERVER_EXPORT_VIEWER_TEXT_H_

#include <cstdint>

#include "core/index/indexed_run.h"
#include "llvm/Support/JSON.h"

namespace canon {

void WriteViewerText(const IndexedRun& run, Side side, uint64_t first_line,
                     uint64_t count, llvm::json::OStream& json);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_VIEWER_TEXT_H_
