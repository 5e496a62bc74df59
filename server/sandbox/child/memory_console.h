// Points a worker's standard output and standard error at files in memory, and
// reads them back. There is one in a process, and it is not thread-safe.

#ifndef CANON_SERVER_SANDBOX_CHILD_MEMORY_CONSOLE_H_
#define CANON_SERVER_SANDBOX_CHILD_MEMORY_CONSOLE_H_

#include <array>
#include <memory>
#include <string>

#include "core/driver/console.h"

namespace canon {

class MemoryConsole final : public Console {
 public:
  // A write past this many bytes fails.
  static constexpr size_t kMaxBytes = size_t{512} << 20;

  // Call this before the sandbox closes. Returns null on failure.
  static std::unique_ptr<MemoryConsole> Open();

  std::string Take(v1::Stream stream) override;

  // Returns whether text was lost since the last call.
  bool TakeOverflow();

 private:
  std::array<char*, 2> files_ = {};
  size_t taken_bytes_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_MEMORY_CONSOLE_H_
