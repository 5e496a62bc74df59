#include "server/worker/heap.h"

#ifdef CANON_MIMALLOC
#include <mimalloc.h>
#endif

namespace canon {

void TrimHeap() {
#ifdef CANON_MIMALLOC
  mi_collect(/*force=*/true);
#endif
}

}  // namespace canon
