// Exports a run as the JSON form of a RunExport, bit by bit.

#ifndef CANON_SERVER_EXPORT_JSON_H_
#define CANON_SERVER_EXPORT_JSON_H_

#include "core/index/indexed_run.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {

void ExportJson(const IndexedRun& run, llvm::raw_ostream& out);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_JSON_H_
