// Reads the origin graph forwards, from input ops to the output ops that stand
// for them.

#ifndef CANON_CORE_QUERY_DESCENDANTS_H_
#define CANON_CORE_QUERY_DESCENDANTS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "canon/v1/trace_service.pb.h"
#include "core/index/indexed_run.h"
#include "core/trace/origin_graph.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {

struct Descendants {
  // These output ops stand for the input ops. They are in the output's order.
  std::vector<OpId> ops;
  // These steps led there, or to their erasure. They are in order.
  std::vector<uint32_t> steps;
  bool has_more_steps = false;
  bool inferred = false;  // See v1::Descent.
};

// It lists the first `max_steps` steps, and takes no time over the others.
Descendants DescendantsOf(const IndexedRun& run, llvm::ArrayRef<OpId> inputs,
                          size_t max_steps = SIZE_MAX);

// Returns the ops that stood for just `ref` in the end.
llvm::SmallVector<OpId> OpsWithHead(const IndexedRun& run, Ref ref);

// This needs no walk of the graph.
v1::OpFate FateOf(const IndexedRun& run, OpId op);

}  // namespace canon

#endif  // CANON_CORE_QUERY_DESCENDANTS_H_
