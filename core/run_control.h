// The options of the Engine class that are not part of a request.

#ifndef CANON_CORE_RUN_CONTROL_H_
#define CANON_CORE_RUN_CONTROL_H_

#include <cstddef>
#include <functional>
#include <variant>

#include "absl/status/status.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/driver/engine_options.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/interruption.h"

namespace canon {

class Observer;
class ProgressMarker;
namespace record {
class Run;
}  // namespace record

// The pointers are borrowed. See core/driver/environment.h for the fields that
// have no comment here.
struct RunControl {
  Interruption interruption;
  Observer* observer = nullptr;
  ProgressMarker* beacon = nullptr;
  // It receives the run if that was traced to its end, and is emptied if not.
  record::Run* record = nullptr;
  // The engine does not call it. It is here for programs that set it.
  std::function<void()> while_printing = nullptr;
  // Keeps the request's name and labels out of the response and the record.
  bool anonymous = false;
  // An input whose regions nest more deeply is refused.
  int max_nesting = kDefaultMaxNesting;
  int threads = 1;
  // A smaller input never takes the parallel path.
  size_t min_shortcut_bytes = size_t{128} << 10;
};

// This is the answer, or the fault that calls for another execution.
using TryResult = std::variant<v1::CanonicalizeResponse, record::Fault>;

}  // namespace canon

#endif  // CANON_CORE_RUN_CONTROL_H_
