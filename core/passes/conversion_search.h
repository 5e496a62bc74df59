// Finds the passes that could convert an op for which a conversion had no
// pattern.

#ifndef CANON_CORE_PASSES_CONVERSION_SEARCH_H_
#define CANON_CORE_PASSES_CONVERSION_SEARCH_H_

#include <string>
#include <vector>

#include "mlir/IR/OperationSupport.h"

namespace canon {

// Returns those of MLIR's passes that are named after the op's dialect and have
// a conversion pattern for it. It runs them on an empty function, so call it
// only when no other pass is running in the op's context.
std::vector<std::string> FindPassesThatConvert(mlir::OperationName op);

}  // namespace canon

#endif  // CANON_CORE_PASSES_CONVERSION_SEARCH_H_
