#include "core/passes/passes.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/ir/utf8.h"
#include "core/query/page.h"
#include "llvm/Support/CommandLine.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A worker's sandbox would stop these too, but could not explain why.
const char* WhyDenied(llvm::StringRef pass) {
  if (pass == "gpu-module-to-binary" || pass == "gpu-lower-to-nvvm-pipeline" ||
      pass == "gpu-lower-to-xevm-pipeline") {
    return "it starts programs";
  }
  if (pass == "snapshot-op-locations") return "it writes a file";
  if (pass == "transform-preload-library") {
    return "it reads files; send the script along, as --transform-script does";
  }
  if (pass == "print-ir" || pass == "print-op-stats" ||
      pass == "view-op-graph") {
    return "it prints to the server's terminal";
  }
  return nullptr;
}

}  // namespace

const std::map<std::string, std::string>& OfferedPasses() {
  static const auto& offered = *[] {
    RegisterPasses();
    // The registry cannot be walked, but this makes an option of each entry.
    [[maybe_unused]] static const auto* const options =
        new mlir::PassPipelineCLParser("", "");
    auto* found = new std::map<std::string, std::string>;
    for (const auto& [name, option] : llvm::cl::getRegisteredOptions()) {
      if (const auto* entry = FindPass(name); entry && !WhyDenied(name)) {
        found->emplace(ToUtf8(name),
                       ToUtf8(entry->getPassDescription().trim()));
      }
    }
    return found;
  }();
  return offered;
}

const mlir::PassRegistryEntry* FindPass(llvm::StringRef pass) {
  RegisterPasses();
  if (const auto* pipeline = mlir::PassPipelineInfo::lookup(pass))
    return pipeline;
  return mlir::PassInfo::lookup(pass);
}

bool MayLookIntoLocations(const mlir::Pass& pass) {
  if (!IsUpstreamPass(pass)) return true;

  // These restack call sites, put lines or names into the IR, or run any pass.
  static constexpr llvm::StringLiteral kPrefixes[] = {
      "acc-",
      "composite-",
      "convert-gpu-to-",
      "ensure-debug-info-",
      "generate-runtime-verification",
      "gpu-",
      "inline",
      "transform-"};
  const llvm::StringRef name = pass.getArgument();
  return llvm::any_of(
      kPrefixes, [&](llvm::StringRef each) { return name.starts_with(each); });
}

absl::Status CheckNotDenied(llvm::StringRef pass) {
  const char* why = WhyDenied(pass);
  if (why == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the pass '", pass.str(), "' is not available: ", why));
}

absl::Status CheckPass(llvm::StringRef pass) {
  if (FindPass(pass) != nullptr) return CheckNotDenied(pass);
  pass = pass.take_front(100);
  const auto nearest = std::ranges::min_element(
      OfferedPasses(), {},
      [&](const auto& each) { return pass.edit_distance(each.first); });
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no pass or flag '", pass.str(), "'; the nearest pass is '",
      nearest->first, "', and `canon passes` lists them all"));
}

absl::StatusOr<v1::ListPassesResponse> ListPasses(
    const v1::ListPassesRequest& request) {
  CANON_ASSIGN_OR_RETURN(Page page, Page::Of(request));
  v1::ListPassesResponse response;
  for (int64_t at = -1; const auto& [name, description] : OfferedPasses()) {
    if (++at < page.start()) continue;
    if (!page.Admits(at)) break;
    v1::Pass& pass = *response.add_passes();
    pass.set_name(name);
    pass.set_description(description);
    page.Count(pass);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
