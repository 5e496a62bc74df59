// Delays SIGINT and SIGTERM while files are being written, so that no temporary
// file is left behind. Create it before any other thread, since threads inherit
// the signal mask. Thread-safe.

#ifndef CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_
#define CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_

#include <functional>
#include <thread>

#include "absl/synchronization/mutex.h"

namespace canon::cli {

class SignalGuard {
 public:
  // Calls `before_exit` before a signal ends the process.
  explicit SignalGuard(std::function<void()> before_exit);
  ~SignalGuard();

  // A thread holds this in shared mode while it writes a file.
  absl::Mutex& write_mutex() { return write_mutex_; }

 private:
  absl::Mutex write_mutex_;
  std::thread waiter_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_
