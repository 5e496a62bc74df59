// Reads the origin graph forwards, from input ops to the output ops that stand
// for them.
//
// It borrows the run. It is immutable, and so thread-safe.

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
    // These output ops stand for the input ops. They are in the output's order.
    std::vector<OpId> ops;
    // These steps led there, or to their erasure. They are in order.
    std::vector<uint32_t> steps;
    bool inferred = false;  // See v1::Descent.
  };

  explicit Descendants(const record::Run& run);

  Found Of(llvm::ArrayRef<OpId> inputs) const;

  // This takes constant time.
  v1::OpFate FateOf(OpId input) const;

 private:
  const record::Run& run_;
  llvm::DenseMap<Ref, llvm::SmallVector<Ref, 1>> children_;
  llvm::DenseMap<Ref, llvm::SmallVector<OpId, 1>> ops_with_head_;
  // Each pair is a node, and a parent that was inferred.
  llvm::DenseSet<std::pair<Ref, Ref>> inferred_;
  // Each of these steps failed, and has its op as its root.
  std::vector<uint32_t> failures_;
  // Some output op stands for each of these.
  llvm::DenseSet<Ref> represented_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_DESCENDANTS_H_
