// How work that takes long learns that it is no longer wanted.

#ifndef CANON_CORE_REWRITE_INTERRUPTION_H_
#define CANON_CORE_REWRITE_INTERRUPTION_H_

#include <functional>

#include "absl/status/status.h"

namespace canon {

// Long work polls this. An error ends the work and becomes its result.
using Interruption = std::function<absl::Status()>;

}  // namespace canon

#endif  // CANON_CORE_REWRITE_INTERRUPTION_H_
