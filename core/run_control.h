// A caller's hold on a run in progress, and what it gets back.

#ifndef CANON_CORE_RUN_CONTROL_H_
#define CANON_CORE_RUN_CONTROL_H_

#include <functional>
#include <variant>

#include "absl/status/status.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/interruption.h"

namespace canon {

class Beacon;
class Observer;

namespace record {
class Run;
}  // namespace record

inline constexpr int kDefaultMaxNesting = 10'000;

struct RunControl {
  // Polled between attempts.
  Interruption interruption;
  // Sees every attempt. Borrowed.
  Observer* observer = nullptr;
  // Is told where the run is. Borrowed.
  Beacon* beacon = nullptr;
  // Receives the run, if it was traced to its end; else it is left empty. It is
  // quickest in an arena.
  record::Run* record = nullptr;
  // May be called on another thread, once `record` has its request, steps and
  // nodes.
  std::function<void()> while_printing = nullptr;
  // Keeps the request's name and labels out of the response and the record.
  // See core/query/naming.h.
  bool anonymous = false;
  // An input whose regions nest more deeply is refused.
  int max_nesting = kDefaultMaxNesting;
  // How many threads the run may use. With more than one, `interruption` must
  // be thread-safe, and a crash must be survivable: a helper's stack is small.
  // The result is the same.
  int threads = 1;
  // A smaller input takes no shortcut. See core/parallel/shortcut.h.
  size_t min_shortcut_bytes = size_t{128} << 10;
};

// The answer, or the reason for another try.
using TryResult = std::variant<v1::CanonicalizeResponse, record::Fault>;

}  // namespace canon

#endif  // CANON_CORE_RUN_CONTROL_H_
