// The origin graph read forwards: from input ops to what stands for them.
//
// Borrows the run. Immutable, so thread-safe.

#ifndef CANON_CORE_QUERY_DESCENDANTS_H_
#define CANON_CORE_QUERY_DESCENDANTS_H_

#include <cstdint>
#include <vector>

#include "canon/v1/trace_service.pb.h"
#include "core/trace/origin_graph.h"
#include "core/trace/record.pb.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {

class Descendants {
 public:
  struct Found {
    // The ops that stand for them at the end, in the order of the output.
    std::vector<OpId> ops;
    // The steps on the way there, or to their erasure, in order.
    std::vector<uint32_t> steps;
  };

  explicit Descendants(const record::Run& run);

  Found Of(llvm::ArrayRef<OpId> inputs) const;

  // Takes constant time.
  v1::OpFate FateOf(OpId input) const;

 private:
  const record::Run& run_;
  llvm::DenseMap<Ref, llvm::SmallVector<Ref, 1>> children_;
  llvm::DenseMap<Ref, llvm::SmallVector<OpId, 1>> ops_with_head_;
  // What some op stands for at the end.
  llvm::DenseSet<Ref> represented_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_DESCENDANTS_H_
