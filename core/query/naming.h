// Puts an input's name into what an anonymous run made of it.

#ifndef CANON_CORE_QUERY_NAMING_H_
#define CANON_CORE_QUERY_NAMING_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "core/trace/record.pb.h"

namespace canon {

// Whether the name of the input shows in the answer to `request` only as the
// file of locations. A run under RunControl::anonymous then serves any name.
bool CanRunAnonymously(const v1::CanonicalizeRequest& request);

void PutName(const std::string& name, v1::CanonicalizeResponse& response);

// Takes the name from the run's info. Does nothing unless it was anonymous.
void PutName(record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_QUERY_NAMING_H_
