// Measures how deeply an input nests. MLIR's parser, verifier and printer
// recurse once for each level, so this must be found out without recursion.

#ifndef CANON_CORE_IR_NESTING_H_
#define CANON_CORE_IR_NESTING_H_

#include "llvm/ADT/StringRef.h"

namespace mlir {
class Operation;
}  // namespace mlir

namespace canon {

// Returns whether braces outside strings and comments nest more than `limit`
// deep.
bool NestsDeeperThan(llvm::StringRef text, int limit);

// Returns whether regions inside those of `root` nest more than `limit` deep.
bool NestsDeeperThan(mlir::Operation* root, int limit);

}  // namespace canon

#endif  // CANON_CORE_IR_NESTING_H_
