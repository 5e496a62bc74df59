// Exports a run as the JSON form of a RunExport.

#ifndef CANON_SERVER_EXPORT_JSON_H_
#define CANON_SERVER_EXPORT_JSON_H_

#include <string>

#include "core/trace/record.pb.h"

namespace canon {

std::string ExportJson(const record::Run& run);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_JSON_H_
