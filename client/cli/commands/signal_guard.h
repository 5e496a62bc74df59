// Holds off SIGINT and SIGTERM while files are being written, so that no draft
// is left behind. Make it before any thread. Thread-safe.

#ifndef CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_
#define CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_

#include <functional>
#include <thread>

#include "absl/synchronization/mutex.h"

namespace canon::cli {

class SignalGuard {
 public:
  // Calls `last_words` before a signal ends the process.
  explicit SignalGuard(std::function<void()> last_words);
  ~SignalGuard();

  // Writers hold it shared.
  absl::Mutex& writing() { return writing_; }

 private:
  absl::Mutex writing_;
  std::thread waiter_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_SIGNAL_GUARD_H_
