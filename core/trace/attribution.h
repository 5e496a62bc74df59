// Decides which ops stand for which after a step. The rules look at what the
// step did, and never at which op or pattern it was.

#ifndef CANON_CORE_TRACE_ATTRIBUTION_H_
#define CANON_CORE_TRACE_ATTRIBUTION_H_

#include "core/rewrite/pass_effects.h"
#include "core/trace/changes.h"
#include "core/trace/record.pb.h"

namespace canon {

// Extends the origin graph by the last step of `run`. `changes` has only the
// created ops that were kept and the erased ops that are older than the step,
// and the ops of `run` are up to date with it.
void AttributeLastStep(const Changes& changes, record::Run& run);

// Does the same for a step that is a pass.
void AttributeLastPass(const PassEffects& effects, record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_TRACE_ATTRIBUTION_H_
