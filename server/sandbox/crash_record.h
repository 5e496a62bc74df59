// What a worker keeps in memory that it shares with the server, which reads it
// once the worker is dead.

#ifndef CANON_SERVER_SANDBOX_CRASH_RECORD_H_
#define CANON_SERVER_SANDBOX_CRASH_RECORD_H_

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "core/recovery/progress_marker.h"

namespace canon {

struct CrashRecord {
  enum class End : uint8_t {
    kUnknown,  // No handler saw it.
    kSignal,
    kStackOverflow,
    kFatalError,
    kOutOfMemory,
    kSignalFromOutside,
  };

  ProgressMarker progress;
  std::atomic<pid_t> engine_thread = 0;  // This thread runs the attempts.
  End end = End::kUnknown;
  int signal = 0;
  // This is the message of a fatal error, padded with NULs.
  std::array<char, 256> fatal_error = {};
};

// This points into shared memory, and unmaps it when it is destroyed.
using SharedCrashRecord = std::unique_ptr<CrashRecord, void (*)(CrashRecord*)>;

// Returns null on failure.
inline SharedCrashRecord MapCrashRecord(int descriptor) {
  void* memory = mmap(nullptr, sizeof(CrashRecord), PROT_READ | PROT_WRITE,
                      MAP_SHARED, descriptor, 0);
  return {memory == MAP_FAILED ? nullptr : static_cast<CrashRecord*>(memory),
          [](CrashRecord* crash_record) {
            munmap(crash_record, sizeof(CrashRecord));
          }};
}

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CRASH_RECORD_H_
