// Lets threads parse the chunks of a module in one context, and has it load
// their dialects in the order of a parse from top to bottom.
//
// That order breaks ties between patterns, and no thread may run while a
// dialect loads. So the gate stands in for the context's registry. A thread
// that needs a new dialect waits there until earlier chunks are done and later
// ones stand still. Thread-safe.

#ifndef CANON_CORE_PARALLEL_DIALECT_GATE_H_
#define CANON_CORE_PARALLEL_DIALECT_GATE_H_

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

class DialectGate {
 public:
  explicit DialectGate(mlir::MLIRContext& context);
  ~DialectGate();

  // Calls `parse`. It waits for earlier chunks, so each of them must come too.
  void Parse(size_t chunk, llvm::function_ref<void()> parse);

 private:
  mlir::Dialect* Load(const std::string& name);
  void SwapRegistries();

  mlir::MLIRContext& context_;
  mlir::DialectRegistry other_registry_;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::map<std::thread::id, size_t> chunk_of_ ABSL_GUARDED_BY(mutex_);
  std::set<size_t> waiting_ ABSL_GUARDED_BY(mutex_);
  std::set<size_t> done_ ABSL_GUARDED_BY(mutex_);
  size_t first_undone_ ABSL_GUARDED_BY(mutex_) = 0;
  int running_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_DIALECT_GATE_H_
