// The flags of mlir-opt, and a compiler's own llvm::cl options.
//
// No list of them is kept here. LLVM's registry says which there are, and its
// parser reads them. Their values are global, so a process takes one set of
// arguments for good. These functions are thread-safe.

#ifndef CANON_CORE_PASSES_FLAGS_H_
#define CANON_CORE_PASSES_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/patterns.pb.h"

namespace canon {

absl::StatusOr<v1::DescribeFlagsResponse> DescribeFlags(
    const v1::DescribeFlagsRequest& request);

// Fails for an entry of a request's `flags` that is unknown or denied.
absl::Status CheckFlag(const std::string& flag, bool has_files);

// Gives the options of this process their values. LLVM reports a wrong value on
// standard error. Fails if an earlier call had other arguments.
absl::Status ApplyArguments(const std::vector<std::string>& arguments);

}  // namespace canon

#endif  // CANON_CORE_PASSES_FLAGS_H_
