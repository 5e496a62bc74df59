// Takes the place of core/passes/spirv_requirements.cc in a compiler without
// the SPIR-V dialect, none of whose ops can have such a requirement.

#include "core/passes/spirv_requirements.h"

namespace canon {

std::string FindUnmetSpirvRequirement(mlir::Operation*) { return ""; }

}  // namespace canon
