// An MLIR context with its frozen patterns. It serves one module at a time.

#ifndef CANON_CORE_DRIVER_CONTEXT_H_
#define CANON_CORE_DRIVER_CONTEXT_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "core/ir/load_order.h"
#include "core/patterns/pattern_set.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

// These are the dialects and patterns that a new context gets for one load
// order.
struct ContextKey {
  DialectLoadOrder load_order;
  // These are the sorted names of those dialects and of their dependencies.
  std::string dialects;
  std::vector<std::string> registrants;  // See PatternSet.
};

class Context {
 public:
  // Makes a blank context, like mlir-opt's. It is used once.
  explicit Context(const mlir::DialectRegistry& registry);

  Context(const mlir::DialectRegistry& registry, DialectLoadOrder load_order);

  mlir::MLIRContext& mlir() { return mlir_; }

  // Returns the load order of the module that it is to serve, or null if it is
  // blank.
  const DialectLoadOrder* load_order() const {
    return key_ ? &key_->load_order : nullptr;
  }

  // Returns the patterns of the dialects that are loaded at the first call, and
  // the `extra` of that call. A context with any must not be used again.
  PatternSet& patterns(PatternSet::Extra extra = {});

  // Returns whether it has loaded a dialect or named a resource since it was
  // built.
  bool HasChanged();

  // Keeps `module` until the context is destroyed, so that the request waits
  // for neither. The context must not be used again.
  void Keep(std::shared_ptr<void> module) { kept_ = std::move(module); }

 private:
  friend class ContextPool;

  std::shared_ptr<const ContextKey> key_;
  mlir::MLIRContext mlir_;
  size_t initial_dialect_count_ = 0;
  std::map<std::shared_ptr<const ContextKey>, std::unique_ptr<PatternSet>>
      patterns_;
  std::shared_ptr<void> kept_;
  absl::Duration busy_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_CONTEXT_H_
