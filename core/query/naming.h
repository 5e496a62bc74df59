// Puts an input's name into the result of an anonymous job.

#ifndef CANON_CORE_QUERY_NAMING_H_
#define CANON_CORE_QUERY_NAMING_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "core/trace/record.pb.h"

namespace canon {

void PutName(const std::string& name, v1::CanonicalizeResponse& response);

// Takes the name from the run's info. Does nothing unless it was anonymous.
void PutName(record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_QUERY_NAMING_H_
