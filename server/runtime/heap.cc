#include "server/runtime/heap.h"

#ifdef CANON_MIMALLOC
#include <mimalloc.h>
#endif

namespace canon {

void RetainHeap() {
#ifdef CANON_MIMALLOC
  const int64_t milliseconds = absl::ToInt64Milliseconds(kTrimDelay);
  mi_option_set(mi_option_decommit_delay, milliseconds);
  mi_option_set(mi_option_segment_decommit_delay, milliseconds);
#endif
}

void TrimHeap() {
#ifdef CANON_MIMALLOC
  mi_collect(/*force=*/true);
#endif
}

}  // namespace canon
