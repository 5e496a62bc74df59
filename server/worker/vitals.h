// What a worker keeps in memory that it shares with the server, which reads it
// once the worker is dead.

#ifndef CANON_SERVER_WORKER_VITALS_H_
#define CANON_SERVER_WORKER_VITALS_H_

#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <memory>

#include "core/recovery/beacon.h"

namespace canon {

struct Vitals {
  enum class End : uint8_t {
    kUnknown,  // No handler saw it.
    kSignal,
    kStackOverflow,
    kFatalError,
    kOutOfMemory,
    kSignalFromOutside,
  };

  Beacon beacon;
  End end = End::kUnknown;
  int signal = 0;
  // The message of a fatal error, padded with NULs.
  std::array<char, 256> last_words = {};
};

// Shared memory that holds Vitals, and unmaps itself.
using SharedVitals = std::unique_ptr<Vitals, void (*)(Vitals*)>;

// Null on failure.
inline SharedVitals MapVitals(int descriptor) {
  void* memory = mmap(nullptr, sizeof(Vitals), PROT_READ | PROT_WRITE,
                      MAP_SHARED, descriptor, 0);
  return {memory == MAP_FAILED ? nullptr : static_cast<Vitals*>(memory),
          [](Vitals* vitals) { munmap(vitals, sizeof(Vitals)); }};
}

}  // namespace canon

#endif  // CANON_SERVER_WORKER_VITALS_H_
