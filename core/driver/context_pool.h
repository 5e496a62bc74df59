// Warm MLIR contexts, each with its dialects loaded and its patterns frozen.
//
// A context serves one module at a time, and only modules that would load the
// very dialects that it has; core/ir/load_order.h says why. The pool is
// thread-safe.

#ifndef CANON_CORE_DRIVER_CONTEXT_POOL_H_
#define CANON_CORE_DRIVER_CONTEXT_POOL_H_

#include <atomic>
#include <cstddef>
#include <list>
#include <map>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "core/driver/context.h"
#include "core/ir/load_order.h"
#include "llvm/Support/ThreadPool.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

class ContextPool {
 public:
  struct Limits {
    // A new context costs next to nothing compared with the work on a larger
    // module.
    size_t max_text_bytes = size_t{128} << 10;
    // The least recently used contexts go first.
    size_t max_idle_contexts = 192;
    // A context never frees an attribute, and does not say how much it holds.
    // Allocating takes time, though, so this bounds its growth.
    absl::Duration max_busy_time = absl::Milliseconds(200);
  };

  // `registry` must outlive the pool.
  ContextPool(const mlir::DialectRegistry& registry, Limits limits);

  // Returns a context that probably suits `text`: an idle one if there is one,
  // or else a new one. It is blank where reuse would not be safe, or would not
  // pay.
  std::unique_ptr<Context> TakeFor(llvm::StringRef text);

  // Returns a context that has loaded these dialects, and their dependencies.
  std::unique_ptr<Context> TakeFor(const DialectLoadOrder& load_order);

  // The result has loaded these dialects, but has frozen no patterns yet.
  std::unique_ptr<Context> TakeBlank(
      const DialectLoadOrder& load_order = {}) const;

  // Takes back a context that has worked for `busy` and holds no IR.
  void Return(std::unique_ptr<Context> context, absl::Duration busy);

  // Takes back a context that must not be used again.
  void Discard(std::unique_ptr<Context> context);

  size_t idle_contexts() const;

  // Waits until discarded contexts are destroyed and replaced.
  void Settle() { cleanup_thread_.wait(); }

 private:
  std::unique_ptr<Context> TakeIdle(const DialectLoadOrder& load_order);
  void AddIdle(std::unique_ptr<Context> context);

  const mlir::DialectRegistry& registry_;
  const Limits limits_;

  mutable absl::Mutex mutex_;
  // The most recently used comes first.
  std::list<std::unique_ptr<Context>> idle_ ABSL_GUARDED_BY(mutex_);

  std::map<DialectLoadOrder, std::shared_ptr<const ContextKey>> keys_
      ABSL_GUARDED_BY(mutex_);

  std::atomic<int> cleanup_backlog_ = 0;
  // Destroys and builds contexts off the request path. It is last, so that its
  // work ends before the members above do.
  llvm::StdThreadPool cleanup_thread_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_CONTEXT_POOL_H_
