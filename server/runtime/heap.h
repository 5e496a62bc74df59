// Tunes the allocator of the server and its workers.

#ifndef CANON_SERVER_RUNTIME_HEAP_H_
#define CANON_SERVER_RUNTIME_HEAP_H_

#include "absl/time/time.h"

namespace canon {

// Freed memory is kept this long, as a build's requests come seconds apart.
inline constexpr absl::Duration kTrimDelay = absl::Seconds(10);

// Keeps freed memory for the next request, since getting it back from the
// system is slow.
void RetainHeap();

// Gives the calling thread's free memory back to the system. Without it, one
// large module would leave the process large for good.
void TrimHeap();

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_HEAP_H_
