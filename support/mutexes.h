// Sets up Abseil's mutexes, which gRPC uses too.

#ifndef CANON_SUPPORT_MUTEXES_H_
#define CANON_SUPPORT_MUTEXES_H_

#include "absl/synchronization/mutex.h"

namespace canon {

// Debian's Abseil looks for a deadlock at every lock, as only a debug build
// should. Call this at a program's start to turn that off.
inline void UseFastMutexes() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace canon

#endif  // CANON_SUPPORT_MUTEXES_H_
