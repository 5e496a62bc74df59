// The threads that one execution may use: its own, and helpers that all
// executions share. It borrows the helpers, and is not thread-safe.

#ifndef CANON_CORE_PARALLEL_THREAD_POOL_H_
#define CANON_CORE_PARALLEL_THREAD_POOL_H_

#include <cstddef>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class ThreadPoolInterface;
}  // namespace llvm

namespace canon {

class ThreadPool {
 public:
  ThreadPool(llvm::ThreadPoolInterface& helpers, int size)
      : helpers_(helpers), size_(size) {}

  int size() const { return size_; }
  llvm::ThreadPoolInterface& helpers() const { return helpers_; }

  // Calls `work` for each index below `count`, starting them in order. Once a
  // call returns false, so does this, and it starts no more.
  bool All(size_t count, llvm::function_ref<bool(size_t)> work) const;

 private:
  llvm::ThreadPoolInterface& helpers_;
  int size_;
};

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_THREAD_POOL_H_
