#include "core/hooks/raw_buffers.h"

#include "core/hooks/define_hook.h"

namespace canon {
namespace {

thread_local RawBufferHooks* raw_buffer_hooks = nullptr;

}  // namespace

RawBufferHooks::RawBufferHooks() { raw_buffer_hooks = this; }

RawBufferHooks::~RawBufferHooks() { raw_buffer_hooks = nullptr; }

// NOLINTBEGIN(misc-use-internal-linkage): libMLIR must be able to find them.
namespace interposed {

CANON_HOOK(IsValidRawBuffer,
           "_ZN4mlir17DenseElementsAttr16isValidRawBufferENS_"
           "10ShapedTypeEN4llvm8ArrayRefIcEERb",
           bool, mlir::ShapedType type, llvm::ArrayRef<char> buffer,
           bool& is_splat) {
  // MLIR reads the buffer only if it has one byte.
  if (raw_buffer_hooks != nullptr)
    buffer = {buffer.data(), raw_buffer_hooks->SizeOf(buffer)};
  return MlirIsValidRawBuffer()(type, buffer, is_splat);
}

CANON_HOOK(GetFromRawBuffer,
           "_ZN4mlir17DenseElementsAttr16getFromRawBufferENS_"
           "10ShapedTypeEN4llvm8ArrayRefIcEE",
           mlir::DenseElementsAttr, mlir::ShapedType type,
           llvm::ArrayRef<char> buffer) {
  const mlir::DenseElementsAttr made =
      raw_buffer_hooks != nullptr ? raw_buffer_hooks->Make(type, buffer)
                                  : nullptr;
  return made ? made : MlirGetFromRawBuffer()(type, buffer);
}

}  // namespace interposed
// NOLINTEND(misc-use-internal-linkage)

}  // namespace canon
