// The middle of a try: one verified module is canonicalized or goes through its
// pipeline, under every safeguard, and is checked and written.

#ifndef CANON_CORE_TRANSFORMATION_H_
#define CANON_CORE_TRANSFORMATION_H_

#include "canon/v1/canonicalize.pb.h"
#include "core/context.h"
#include "core/ir/module.h"
#include "core/try_state.h"

namespace canon {

// The outcome means nothing once the try is cut short.
v1::Outcome Transform(TryState& state, Context& context, Module& module);

}  // namespace canon

#endif  // CANON_CORE_TRANSFORMATION_H_
