// Sees the bytes from which MLIR's parser and bytecode reader make a dense
// attribute, on the thread that has made it and for as long as it lives.

#ifndef CANON_CORE_HOOKS_RAW_BUFFERS_H_
#define CANON_CORE_HOOKS_RAW_BUFFERS_H_

#include <cstddef>
#include "llvm/ADT/ArrayRef.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace canon {

class RawBufferHooks {
 public:
  RawBufferHooks();
  virtual ~RawBufferHooks();

  RawBufferHooks(const RawBufferHooks&) = delete;
  RawBufferHooks& operator=(const RawBufferHooks&) = delete;

  // Returns the size that is to be checked against the attribute's type.
  virtual size_t SizeOf(llvm::ArrayRef<char> buffer) = 0;

  // If this returns null, MLIR makes the attribute.
  virtual mlir::DenseElementsAttr Make(mlir::ShapedType type,
                                       llvm::ArrayRef<char> buffer) = 0;
};

}  // namespace canon

#endif  // CANON_CORE_HOOKS_RAW_BUFFERS_H_
