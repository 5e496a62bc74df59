// Tells ThreadSanitizer of Abseil's locks. The system's Abseil is built without
// it, so it would see no lock at all. The linker sends the calls here.

#include "absl/synchronization/mutex.h"

using absl::CondVar;
using absl::Duration;
using absl::Mutex;

// Declares `RealNAME`, which is the function `symbol`, and begins its stand-in.
#define CANON_WRAP(type, name, parameters, symbol)                  \
  type Real##name parameters asm("__real__ZN4absl7debian3" symbol); \
  type name parameters asm("__wrap__ZN4absl7debian3" symbol);       \
  type name parameters

void Acquire(void* lock) asm("__tsan_acquire");
void Release(void* lock) asm("__tsan_release");

CANON_WRAP(void, Lock, (Mutex * mutex), "5Mutex4LockEv") {
  RealLock(mutex);
  Acquire(mutex);
}

CANON_WRAP(void, Unlock, (Mutex * mutex), "5Mutex6UnlockEv") {
  Release(mutex);
  RealUnlock(mutex);
}

CANON_WRAP(void, Wait, (CondVar * change, Mutex* mutex),
           "7CondVar4WaitEPNS0_5MutexE") {
  Release(mutex);
  RealWait(change, mutex);
  Acquire(mutex);
}

CANON_WRAP(bool, WaitFor, (CondVar * change, Mutex* mutex, Duration time),
           "7CondVar15WaitWithTimeoutEPNS0_5MutexENS0_8DurationE") {
  Release(mutex);
  const bool timed_out = RealWaitFor(change, mutex, time);
  Acquire(mutex);
  return timed_out;
}
