// The passes that a request may name: MLIR's and the plugins', except those
// that touch files, print or start programs. These functions are thread-safe.

#ifndef CANON_CORE_PASSES_PASSES_H_
#define CANON_CORE_PASSES_PASSES_H_

#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class PassRegistryEntry;
}  // namespace mlir

namespace canon {

// Registers MLIR's passes, once. The other functions call it when they need to.
void RegisterPasses();

// Returns null if there is no pass of that name.
const mlir::PassRegistryEntry* FindPass(llvm::StringRef pass);

// Fails for a pass that is denied.
absl::Status CheckNotDenied(llvm::StringRef pass);

// Fails for a pass that is denied or unknown.
absl::Status CheckPass(llvm::StringRef pass);

absl::StatusOr<v1::ListPassesResponse> ListPasses(
    const v1::ListPassesRequest& request);

}  // namespace canon

#endif  // CANON_CORE_PASSES_PASSES_H_
