// The passes that a request may name: MLIR's and the plugins', except those
// that touch files or start programs. These functions are thread-safe.

#ifndef CANON_CORE_PASSES_PASSES_H_
#define CANON_CORE_PASSES_PASSES_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"
#include "llvm/ADT/StringRef.h"

namespace llvm::cl {
class Option;
}  // namespace llvm::cl

namespace mlir {
class Pass;
class PassRegistryEntry;
}  // namespace mlir

namespace canon {

// Registers MLIR's passes, once. The other functions call it when they need to.
void RegisterPasses();

// Registers the flags of mlir-opt with LLVM, once. Each pass is one of them.
void RegisterOptions();

// Returns null if there is no flag of that name.
const llvm::cl::Option* FindOption(llvm::StringRef name);

// Returns the descriptions of the passes on offer, by name.
const std::map<std::string, std::string>& OfferedPasses();

// Returns null if there is no pass of that name.
const mlir::PassRegistryEntry* FindPass(llvm::StringRef pass);

// Returns whether the pass is MLIR's own.
bool IsUpstreamPass(const mlir::Pass& pass);

// Returns whether the pass may do more with a location than copy, fuse or print
// it. Of a pass that is not MLIR's own, nothing is known.
bool MayLookIntoLocations(const mlir::Pass& pass);

// Returns null for a pass that is not denied. A request that has files may use
// the passes that read them.
const char* WhyDenied(llvm::StringRef pass, bool has_files = false);

// Fails for a pass that is denied.
absl::Status CheckNotDenied(llvm::StringRef pass, bool has_files = false);

// Fails for a pass that is denied or unknown.
absl::Status CheckPass(llvm::StringRef pass, bool has_files = false);

absl::StatusOr<v1::ListPassesResponse> ListPasses(
    const v1::ListPassesRequest& request);

}  // namespace canon

#endif  // CANON_CORE_PASSES_PASSES_H_
