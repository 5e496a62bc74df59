// Warm MLIR contexts, each with its dialects loaded and its patterns frozen.
//
// A context serves one module at a time, and only modules that would load the
// very dialects that it has; core/ir/footprint.h says why. The pool is
// thread-safe.

#ifndef CANON_CORE_CONTEXT_POOL_H_
#define CANON_CORE_CONTEXT_POOL_H_

#include <atomic>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "core/ir/footprint.h"
#include "core/patterns/pattern_set.h"
#include "llvm/Support/ThreadPool.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

// What a new context comes to for a footprint.
struct Recipe {
  Footprint footprint;
  // Their sorted names, with those that the footprint's own depend on.
  std::string dialects;
  std::vector<std::string> registrants;  // See PatternSet.
};

class Context {
 public:
  // Blank, like mlir-opt's. It is used once.
  explicit Context(const mlir::DialectRegistry& registry);

  Context(const mlir::DialectRegistry& registry, Footprint footprint);

  mlir::MLIRContext& mlir() { return mlir_; }

  // Of the module that it is to serve. Null if it is blank.
  const Footprint* footprint() const {
    return recipe_ ? &recipe_->footprint : nullptr;
  }

  // The patterns of the dialects that are loaded at the first call, and the
  // `extra` of that call. A context with any must not be used again.
  PatternSet& patterns(PatternSet::Extra extra = {});

  // Whether it has loaded a dialect or named a resource since it was built.
  bool HasOutgrownFootprint();

  bool HoldsResources();

  // Has `remains` destroyed with it, which spares the request that time. It
  // must not be used again.
  void Keep(std::shared_ptr<void> remains) { remains_ = std::move(remains); }

 private:
  friend class ContextPool;

  std::shared_ptr<const Recipe> recipe_;
  mlir::MLIRContext mlir_;
  size_t initial_dialect_count_ = 0;
  std::map<std::shared_ptr<const Recipe>, std::unique_ptr<PatternSet>>
      patterns_;
  std::shared_ptr<void> remains_;
  absl::Duration busy_;
};

class ContextPool {
 public:
  struct Limits {
    // Beside the work on a larger module, a new context costs next to nothing.
    size_t max_text_bytes = size_t{128} << 10;
    // The least recently used contexts go first.
    size_t max_idle_contexts = 192;
    // A context never frees an attribute, and does not say how much it holds.
    // Allocating takes time, though, so this bounds its growth.
    absl::Duration max_busy_time = absl::Milliseconds(200);
  };

  // `registry` must outlive the pool.
  ContextPool(const mlir::DialectRegistry& registry, Limits limits);

  // A context that probably suits `text`: an idle one if there is one, else a
  // new one. It is blank where reuse would not be safe, or would not pay.
  std::unique_ptr<Context> TakeFor(llvm::StringRef text);

  std::unique_ptr<Context> TakeBlank() const;

  // Takes back a context that has worked for `busy` and holds no IR.
  void Return(std::unique_ptr<Context> context, absl::Duration busy);

  // Takes back a context that must not be used again.
  void Discard(std::unique_ptr<Context> context);

  size_t idle_contexts() const;

  // Waits until discarded contexts are destroyed and replaced.
  void Settle() { janitor_.wait(); }

 private:
  std::unique_ptr<Context> TakeIdle(const Footprint& footprint);
  void AddIdle(std::unique_ptr<Context> context);

  const mlir::DialectRegistry& registry_;
  const Limits limits_;

  mutable absl::Mutex mutex_;
  // The most recently used comes first.
  std::list<std::unique_ptr<Context>> idle_ ABSL_GUARDED_BY(mutex_);

  std::map<Footprint, std::shared_ptr<const Recipe>> recipes_
      ABSL_GUARDED_BY(mutex_);

  // Destroys and builds contexts off the request path. It is last, so that its
  // work ends before the members above do.
  std::atomic<int> janitor_backlog_ = 0;
  llvm::StdThreadPool janitor_;
};

}  // namespace canon

#endif  // CANON_CORE_CONTEXT_POOL_H_
