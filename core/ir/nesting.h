// How deeply an input nests. MLIR's parser, verifier and printer recurse once a
// level, so this must be known without recursion.

#ifndef CANON_CORE_IR_NESTING_H_
#define CANON_CORE_IR_NESTING_H_

#include "llvm/ADT/StringRef.h"

namespace mlir {
class Operation;
}  // namespace mlir

namespace canon {

// Whether braces outside strings and comments nest more than `limit` deep.
bool NestsDeeperThan(llvm::StringRef text, int limit);

// Whether regions inside those of `root` nest more than `limit` deep.
bool NestsDeeperThan(mlir::Operation* root, int limit);

}  // namespace canon

#endif  // CANON_CORE_IR_NESTING_H_
