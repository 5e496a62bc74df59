// Tells --check-rewrites what a dialect's own ops mean.
//
// Attach the interface to the dialect, in a server built with the SDK or in a
// plugin. There is nothing to link. docs/checking.md has an example.

#ifndef CANON_SEMANTICS_H_
#define CANON_SEMANTICS_H_

#include <optional>

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectInterface.h"

namespace canon {

class SemanticsInterface
    : public mlir::DialectInterface::Base<SemanticsInterface> {
 public:
  explicit SemanticsInterface(mlir::Dialect* dialect) : Base(dialect) {}

  // Builds ops that do to `operands` what `op` does to its own, and returns the
  // values for its results. Returns nullopt to leave `op` uninterpreted.
  //
  // The new ops never join the module. They may use no value but `operands`,
  // and their dialects must be loaded. Ops with regions and terminators are not
  // asked about.
  virtual std::optional<llvm::SmallVector<mlir::Value>> Expand(
      mlir::OpBuilder& builder, mlir::Operation* op,
      mlir::ValueRange operands) const = 0;
};

}  // namespace canon

#endif  // CANON_SEMANTICS_H_
