// A caller's hold on a run in progress.

#ifndef CANON_CORE_RUN_CONTROL_H_
#define CANON_CORE_RUN_CONTROL_H_

#include <functional>

#include "absl/status/status.h"

namespace canon {

class Observer;

namespace record {
class Run;
}  // namespace record

struct RunControl {
  // Polled between attempts. An error ends the run and becomes its result.
  std::function<absl::Status()> interruption;
  // Sees every attempt. Borrowed.
  Observer* observer = nullptr;
  // Receives the run, if it was traced to its end; else it is left empty.
  record::Run* record = nullptr;
};

}  // namespace canon

#endif  // CANON_CORE_RUN_CONTROL_H_
