// The allocator of the server and its workers.

#ifndef CANON_SERVER_RUNTIME_HEAP_H_
#define CANON_SERVER_RUNTIME_HEAP_H_

#include "absl/time/time.h"

namespace canon {

// How long freed memory is kept. A build's requests come seconds apart.
inline constexpr absl::Duration kTrimDelay = absl::Seconds(10);

// Has freed memory kept for the next request, which is slow to get it back from
// the system.
void RetainHeap();

// Gives the calling thread's free memory back to the system. Without it, one
// large module would leave the process large for good.
void TrimHeap();

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_HEAP_H_
