#include "core/patterns/pattern_info.h"

#include "llvm/ADT/Twine.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

bool IsForEveryOp(const mlir::Pattern& pattern) {
  return !pattern.getRootKind() && !pattern.getRootInterfaceID() &&
         !pattern.getRootTraitID();
}

std::string ShortName(llvm::StringRef full_name, llvm::StringRef owner,
                      int unnamed_ordinal) {
  if (full_name.empty()) {
    const std::string ordinal =
        unnamed_ordinal > 1 ? std::to_string(unnamed_ordinal) : "";
    return ("canonicalize" + ordinal + "@" + owner).str();
  }
  const auto [qualified, template_arguments] = full_name.split('<');
  const llvm::StringRef name = qualified.substr(qualified.rfind(':') + 1);
  return template_arguments.empty() ? name.str() : (name + "@" + owner).str();
}

}  // namespace canon
