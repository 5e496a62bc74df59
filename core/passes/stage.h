// A pass pipeline as a tree, and the text that it is read from. Plain values.

#ifndef CANON_CORE_PASSES_STAGE_H_
#define CANON_CORE_PASSES_STAGE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/rewrite/options.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace canon {

inline constexpr char kCanonicalize[] = "canonicalize";

// A pass, or a pipeline that runs on each op of one name.
struct Stage {
  bool is_canonicalize() const { return !is_nest && name == kCanonicalize; }

  std::string name;
  std::string options = {};
  bool is_nest = false;
  std::vector<Stage> stages = {};
  // For canonicalize: the request's config under its own options, and what
  // those come to.
  v1::Config config = {};
  RewriteOptions rewrite = {};
};

struct Pipeline {
  // Calls `visit` on each stage that is a pass, until it fails.
  absl::Status ForEachPass(llvm::function_ref<absl::Status(Stage&)> visit);

  Stage root;
  // Whether a pass finds the ops that it runs on by itself, as it does when it
  // is a flag of mlir-opt.
  bool nests_implicitly = false;
};

// Reads "OP(STAGE,...)", or a bare list of stages. It checks no names.
absl::StatusOr<Pipeline> ParsePipeline(const std::string& text);

// Whether the output may depend on locations, and so on the input's name. A
// pass may put them into strings and attributes.
bool UsesLocations(const v1::CanonicalizeRequest& request);

}  // namespace canon

#endif  // CANON_CORE_PASSES_STAGE_H_
