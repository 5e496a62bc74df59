// The passes on offer: MLIR's and the plugins', but for those that touch files,
// print or start programs. Thread-safe.

#ifndef CANON_CORE_PASSES_PASSES_H_
#define CANON_CORE_PASSES_PASSES_H_

#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class PassRegistryEntry;
}  // namespace mlir

namespace canon {

// Registers MLIR's passes, once. The others call it as they need.
void RegisterPasses();

// Null if there is none of that name.
const mlir::PassRegistryEntry* FindPass(llvm::StringRef pass);

// Fails for a pass that is denied.
absl::Status CheckNotDenied(llvm::StringRef pass);

// Fails for an unknown one too.
absl::Status CheckPass(llvm::StringRef pass);

absl::StatusOr<v1::ListPassesResponse> ListPasses(
    const v1::ListPassesRequest& request);

}  // namespace canon

#endif  // CANON_CORE_PASSES_PASSES_H_
