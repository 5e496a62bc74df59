// Decides which ops stand for which after a step. The rules look at what the
// step did, and never at which op or pattern it was.

#ifndef CANON_CORE_TRACE_ATTRIBUTION_H_
#define CANON_CORE_TRACE_ATTRIBUTION_H_

#include <vector>

#include "core/trace/changes.h"
#include "core/trace/location_sources.h"
#include "core/trace/record.pb.h"

namespace canon {

// This is what an older op stood for until a step changed that.
struct FormerHead {
  uint32_t step;
  OpId op;
  Ref head;
};

// Extends the origin graph by the last step of `run`. `changes` has only the
// created ops that were kept and the erased ops that are older than the step,
// and the ops of `run` are up to date with it. If `former_heads` is given, it
// gets what a rollback of the step would need.
void AttributeLastStep(const Changes& changes, LocationSources& sources,
                       record::Run& run, std::vector<FormerHead>* former_heads);

}  // namespace canon

#endif  // CANON_CORE_TRACE_ATTRIBUTION_H_
