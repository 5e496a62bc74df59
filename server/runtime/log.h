// The server's log, which has one line for each event, as text or as JSON. A
// value never spans lines. Callers keep IR and secrets out of it. It is
// thread-safe once it is open.

#ifndef CANON_SERVER_RUNTIME_LOG_H_
#define CANON_SERVER_RUNTIME_LOG_H_

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace canon {

enum class LogLevel : uint8_t { kInfo, kWarning, kError };

struct LogOptions {
  bool json = false;
  LogLevel level = LogLevel::kInfo;
  std::string file;  // It is empty for standard error.
};

using LogFields =
    std::vector<std::pair<const char*, std::variant<std::string, int64_t>>>;

// The log takes in gRPC's own messages too.
absl::Status OpenLog(const LogOptions& options);

void Log(LogLevel level, const std::string& message,
         const LogFields& fields = {});

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_LOG_H_
