#include "server/worker/heap.h"

#ifdef CANON_MIMALLOC
#include <mimalloc.h>
#endif

namespace canon {

void RetainHeap() {
#ifdef CANON_MIMALLOC
  constexpr int kMilliseconds = 1000;
  mi_option_set(mi_option_decommit_delay, kMilliseconds);
  mi_option_set(mi_option_segment_decommit_delay, kMilliseconds);
#endif
}

void TrimHeap() {
#ifdef CANON_MIMALLOC
  mi_collect(/*force=*/true);
#endif
}

}  // namespace canon
