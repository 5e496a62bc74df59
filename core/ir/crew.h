// The threads that one run may use: its own, and helpers from a pool that all
// runs share. Borrows the pool. Not thread-safe.

#ifndef CANON_CORE_IR_CREW_H_
#define CANON_CORE_IR_CREW_H_

#include <cstddef>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class ThreadPoolInterface;
}  // namespace llvm

namespace canon {

class Crew {
 public:
  Crew(llvm::ThreadPoolInterface& helpers, int size)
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

#endif  // CANON_CORE_IR_CREW_H_
