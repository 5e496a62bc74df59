// Merges equal constants and gathers them at the start of their region, as one
// walk over the IR meets them.
//
// It remembers ops by address, so it is good for that one walk only. It is not
// thread-safe.

#ifndef CANON_CORE_REWRITE_CONSTANTS_H_
#define CANON_CORE_REWRITE_CONSTANTS_H_

#include <tuple>

#include "core/rewrite/options.h"
#include "core/rewrite/stepper.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace canon {

class ConstantUnifier {
 public:
  ConstantUnifier(Stepper& stepper, LocationPolicy locations)
      : stepper_(stepper), locations_(locations) {}

  // Merges or hoists `op` if it is a constant. Returns whether it was erased.
  bool Visit(mlir::Operation* op);

 private:
  using Key =
      std::tuple<mlir::Region*, mlir::Dialect*, mlir::Attribute, mlir::Type>;

  bool Merge(mlir::Operation* duplicate, mlir::Operation* replacement);

  // Returns whether `op` ends up among the constants that open `entry`.
  bool Hoist(mlir::Operation* op, mlir::Block& entry);

  void EraseLocation(mlir::Operation* op) const;

  Stepper& stepper_;
  const LocationPolicy locations_;
  llvm::DenseMap<Key, mlir::Operation*> first_of_value_;
  llvm::DenseSet<mlir::Operation*> gathered_;
};

}  // namespace canon

#endif  // CANON_CORE_REWRITE_CONSTANTS_H_
