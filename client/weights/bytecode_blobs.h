// Finds the blobs in MLIR's bytecode: https://mlir.llvm.org/docs/BytecodeFormat

#ifndef CANON_CLIENT_WEIGHTS_BYTECODE_BLOBS_H_
#define CANON_CLIENT_WEIGHTS_BYTECODE_BLOBS_H_

#include <optional>
#include <string_view>
#include "client/weights/pieces.h"

namespace canon {

bool IsBytecode(std::string_view module);

// The blobs are the data of dense attributes and of resources. The result has
// the sizes and the padding that MLIR's writer would have given it. This
// returns nothing if the bytecode is damaged, or of a later version.
std::optional<Pieces> ReplaceBlobsInBytecode(std::string_view bytecode,
                                             BlobReplacer replace);

}  // namespace canon

#endif  // CANON_CLIENT_WEIGHTS_BYTECODE_BLOBS_H_
