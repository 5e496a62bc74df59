// MLIR's storage of a dense attribute, whose header is not installed.

#ifndef CANON_CORE_COMPAT_DENSE_STORAGE_H_
#define CANON_CORE_COMPAT_DENSE_STORAGE_H_

#include "mlir/IR/BuiltinAttributes.h"

namespace canon {

struct DenseStorage : mlir::AttributeStorage {
  // Returns null if this version of MLIR lays it out otherwise.
  static DenseStorage* Of(mlir::DenseIntOrFPElementsAttr attribute) {
    auto* storage =
        static_cast<DenseStorage*>(mlir::Attribute(attribute).getImpl());
    const bool matches =
        storage->type == attribute.getType() &&
        storage->data.data() == attribute.getRawData().data() &&
        storage->data.size() == attribute.getRawData().size();
    return matches ? storage : nullptr;
  }

  mlir::ShapedType type;
  bool is_splat;
  llvm::ArrayRef<char> data;
};

}  // namespace canon

#endif  // CANON_CORE_COMPAT_DENSE_STORAGE_H_
