#include "core/passes/spirv_requirements.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace canon {
namespace {

namespace spirv = ::mlir::spirv;

// Each of `requirements` is a list, of which any one item will do.
template <typename Requirements>
std::string FindUnmet(const spirv::TargetEnv& target, const char* kind,
                      const Requirements& requirements) {
  for (const auto& choices : requirements) {
    if (choices.empty() || target.allows(choices)) continue;
    const auto names = llvm::map_range(
        choices, [](auto each) { return spirv::stringifyEnum(each); });
    return std::string("the target environment lacks the ") + kind + " " +
           llvm::join(names, " or ");
  }
  return "";
}

}  // namespace

std::string FindUnmetSpirvRequirement(mlir::Operation* op) {
  llvm::SmallVector<llvm::ArrayRef<spirv::Capability>> capabilities;
  llvm::SmallVector<llvm::ArrayRef<spirv::Extension>> extensions;
  if (auto query = llvm::dyn_cast<spirv::QueryCapabilityInterface>(op))
    llvm::append_range(capabilities, query.getCapabilities());
  if (auto query = llvm::dyn_cast<spirv::QueryExtensionInterface>(op))
    llvm::append_range(extensions, query.getExtensions());
  const auto add_needs = [&](mlir::Type type) {
    if (auto known = llvm::dyn_cast<spirv::SPIRVType>(type)) {
      known.getCapabilities(capabilities);
      known.getExtensions(extensions);
    }
  };
  llvm::for_each(op->getOperandTypes(), add_needs);
  llvm::for_each(op->getResultTypes(), add_needs);
  const spirv::TargetEnv target(spirv::lookupTargetEnvOrDefault(op));
  const std::string unmet = FindUnmet(target, "capability", capabilities);
  return unmet.empty() ? FindUnmet(target, "extension", extensions) : unmet;
}

}  // namespace canon
