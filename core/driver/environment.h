// What an execution gets from its caller, apart from the job. It is a plain
// value.

#ifndef CANON_CORE_DRIVER_ENVIRONMENT_H_
#define CANON_CORE_DRIVER_ENVIRONMENT_H_

#include <cstddef>
#include <functional>

#include "core/rewrite/interruption.h"

namespace canon {

class Console;
class Observer;
class ProgressMarker;

struct Environment {
  struct TestHooks {
    // It sees every attempt, and so keeps the execution serial.
    Observer* observer = nullptr;
    // A smaller input never takes the parallel path.
    size_t min_parallel_bytes = size_t{128} << 10;
  };

  ProgressMarker& progress;
  // It is polled between attempts, and may be empty.
  Interruption interruption = {};
  // The result is the same for any number of threads. With more than one,
  // `interruption` must be thread-safe, and the caller must be able to outlive
  // a crash, since a helper's stack is small.
  int threads = 1;
  // Without one, passes print to the process's own streams, and a job may have
  // no flags.
  Console* console = nullptr;
  // It is told of the dialects and passes that a pipeline uses, and may be
  // empty.
  std::function<void(const void* object)> on_use = {};
  TestHooks hooks = {};
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_ENVIRONMENT_H_
