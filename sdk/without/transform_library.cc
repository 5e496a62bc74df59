// Takes the place of core/passes/transform_library.cc in a compiler without the
// transform dialect.

#include "core/passes/transform_library.h"

#include "mlir/IR/Diagnostics.h"

namespace canon {

mlir::LogicalResult AddToTransformLibrary(
    mlir::OwningOpRef<mlir::ModuleOp>&& script) {
  return mlir::emitError(script->getLoc(),
                         "this compiler has no transform dialect");
}

}  // namespace canon
