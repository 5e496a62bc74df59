// Finds builtin types and attributes that print as text which does not parse.
//
// The parser checks what it builds. A folder or pattern is checked only by
// assertions, which a release build lacks, and the verifier does not look: it
// accepts a dense constant of dynamic shape. It is not thread-safe.

#ifndef CANON_CORE_RECOVERY_INVALID_ELEMENTS_H_
#define CANON_CORE_RECOVERY_INVALID_ELEMENTS_H_

#include <optional>
#include <string>

#include "llvm/ADT/DenseSet.h"
#include "mlir/IR/Operation.h"

namespace canon {

class InvalidElementFinder {
 public:
  // Says what is wrong with a type or attribute of `op`, if anything is. Each
  // is examined once, so a later call is silent about it.
  std::optional<std::string> Examine(mlir::Operation* op);

 private:
  template <typename Element>
  void Visit(Element element);

  llvm::DenseSet<const void*> seen_;
  std::optional<std::string> error_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_INVALID_ELEMENTS_H_
