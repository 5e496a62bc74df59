// The allocator of the server and its workers.

#ifndef CANON_SERVER_WORKER_HEAP_H_
#define CANON_SERVER_WORKER_HEAP_H_

namespace canon {

// Has freed memory kept for the next request, which is slow to get it back from
// the system.
void RetainHeap();

// Gives free memory back to the system. Without it, one large module would
// leave the process large for good.
void TrimHeap();

}  // namespace canon

#endif  // CANON_SERVER_WORKER_HEAP_H_
