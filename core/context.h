// An MLIR context with its frozen patterns. It serves one module at a time.

#ifndef CANON_CORE_CONTEXT_H_
#define CANON_CORE_CONTEXT_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "core/ir/footprint.h"
#include "core/patterns/pattern_set.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

// The dialects and patterns that a new context gets for a footprint.
struct Recipe {
  Footprint footprint;
  // The sorted names of the footprint's dialects, and of those they depend on.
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

}  // namespace canon

#endif  // CANON_CORE_CONTEXT_H_
