// Says what a SPIR-V target environment lacks. That is why most conversions to
// SPIR-V fail, and their patterns do not report it.

#ifndef CANON_CORE_PASSES_SPIRV_REQUIREMENTS_H_
#define CANON_CORE_PASSES_SPIRV_REQUIREMENTS_H_

#include <string>

#include "mlir/IR/Operation.h"

namespace canon {

// Returns a phrase such as "the target environment lacks the capability
// Float16", or nothing if it has all that `op` and its types need.
std::string FindUnmetSpirvRequirement(mlir::Operation* op);

}  // namespace canon

#endif  // CANON_CORE_PASSES_SPIRV_REQUIREMENTS_H_
