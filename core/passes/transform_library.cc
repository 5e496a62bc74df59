#include "core/passes/transform_library.h"

#include <utility>

#include "mlir/Dialect/Transform/IR/TransformDialect.h"

namespace canon {

mlir::LogicalResult AddToTransformLibrary(
    mlir::OwningOpRef<mlir::ModuleOp>&& script) {
  auto* dialect = script->getContext()
                      ->getOrLoadDialect<mlir::transform::TransformDialect>();
  return dialect->loadIntoLibraryModule(std::move(script));
}

}  // namespace canon
