// What all the executions in one process share: the dialects, the warm
// contexts, the helper threads and the pattern catalog. It is thread-safe.

#ifndef CANON_CORE_DRIVER_COMPILER_INSTANCE_H_
#define CANON_CORE_DRIVER_COMPILER_INSTANCE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "core/driver/context_pool.h"
#include "core/driver/engine_options.h"
#include "core/patterns/catalog.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ThreadPool.h"
#include "mlir/IR/DialectRegistry.h"

namespace canon {

class CompilerInstance {
 public:
  explicit CompilerInstance(const EngineOptions& options);

  // Returns the most threads that are of use to one execution on this machine.
  static int MaxThreads();

  static std::string MlirVersion();

  // Returns the names of the registered dialects, sorted.
  std::vector<std::string> Dialects() const;

  // See EngineOptions::function_local_dialects. The upstream ones are too.
  bool IsFunctionLocal(llvm::StringRef dialect) const {
    return function_local_dialects_.contains(dialect);
  }
  bool HasOnlyFunctionLocalDialects(mlir::MLIRContext& context) const;

  // The catalog is built on first use, since most requests name no pattern.
  const Catalog& catalog();

  const mlir::DialectRegistry& registry() const { return registry_; }
  ContextPool& contexts() { return contexts_; }
  llvm::ThreadPoolInterface& helpers() { return helpers_; }

  // Runs `task` once on each helper thread. Unlike the rest, this must not be
  // called from two threads at once.
  void RunOnEachHelper(const std::function<void()>& task);

 private:
  mlir::DialectRegistry registry_;
  llvm::StringSet<> function_local_dialects_;
  ContextPool contexts_;
  llvm::StdThreadPool helpers_;
  absl::once_flag catalog_once_;
  std::unique_ptr<const Catalog> catalog_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_COMPILER_INSTANCE_H_
