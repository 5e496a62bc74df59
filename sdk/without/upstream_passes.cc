// Takes the place of core/passes/upstream_passes.cc, because a compiler
// registers its own choice of MLIR's passes.

#include "core/passes/passes.h"
#include "mlir/Pass/Pass.h"

namespace canon {

// generate.cmake reads this from MLIR's headers. It has " NAME:ARGUMENT " for
// each pass. A static MLIR leaves no other sign of where a pass comes from.
extern const char* const kUpstreamPasses;

void RegisterPasses() {}

bool IsUpstreamPass(const mlir::Pass& pass) {
  return llvm::StringRef(kUpstreamPasses)
      .contains((" " + pass.getName() + ":" + pass.getArgument() + " ").str());
}

}  // namespace canon
