#include "core/passes/passes.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/base/call_once.h"
#include "absl/strings/str_cat.h"
#include "core/ir/utf8.h"
#include "core/query/page.h"
#include "llvm/Support/CommandLine.h"
#include "mlir/Debug/Counter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// MLIR shows a pass's options only by printing them to standard output. An
// explicit instantiation may name the private member that holds them.
using OptionsVisitor =
    llvm::function_ref<void(const mlir::detail::PassOptions&)>;
void VisitOptions(const mlir::PassRegistryEntry& entry, OptionsVisitor visit);
template <auto kMember>
struct OptionsAccess {
  friend void VisitOptions(const mlir::PassRegistryEntry& entry,
                           OptionsVisitor visit) {
    (entry.*kMember)(visit);
  }
};
template struct OptionsAccess<&mlir::PassRegistryEntry::optHandler>;

void ListOptions(const mlir::PassRegistryEntry& entry, v1::Pass& pass) {
  std::map<std::string, std::string> found;
  VisitOptions(entry, [&](const mlir::detail::PassOptions& options) {
    // No other cast reaches a protected base.
    const auto& command = (const llvm::cl::SubCommand&)options;  // NOLINT
    for (const auto& [name, option] : command.OptionsMap)
      found.emplace(ToUtf8(name), ToUtf8(option->HelpStr.trim()));
  });
  for (const auto& [name, description] : found) {
    v1::PassOption& option = *pass.add_options();
    option.set_name(name);
    option.set_description(description);
  }
}

// Returns a pass or a flag that `name` may be a slip for.
std::optional<std::string> FindSimilar(llvm::StringRef name) {
  std::optional<std::pair<unsigned, std::string>> best;
  for (const auto& [each, option] : llvm::cl::getRegisteredOptions()) {
    const unsigned distance = name.edit_distance(each);
    // LLVM's hidden options are too many to be likely.
    if (distance <= (name.size() + 2) / 4 &&
        option->getOptionHiddenFlag() == llvm::cl::NotHidden) {
      const std::pair candidate(distance, ToUtf8(each));
      best = std::min(best.value_or(candidate), candidate);
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace

// A worker's sandbox would stop these too, but could not explain why.
const char* WhyDenied(llvm::StringRef pass, bool has_files) {
  if (pass == "gpu-module-to-binary" || pass == "gpu-lower-to-nvvm-pipeline" ||
      pass == "gpu-lower-to-xevm-pipeline") {
    return "it starts programs";
  }
  if (pass == "snapshot-op-locations") return "it writes a file";
  if (pass == "transform-preload-library" && !has_files) {
    return "it reads files; name regular files, or use --transform-script";
  }
  return nullptr;
}

void RegisterOptions() {
  static absl::once_flag once;
  absl::call_once(once, [] {
    RegisterPasses();
    // Only a plugin's flag would add to this registry, and that flag is denied.
    static auto& unused = *new mlir::DialectRegistry;
    mlir::MlirOptMainConfig::registerCLOptions(unused);
    mlir::registerAsmPrinterCLOptions();
    mlir::registerMLIRContextCLOptions();
    mlir::registerPassManagerCLOptions();
    mlir::registerDefaultTimingManagerCLOptions();
    mlir::tracing::DebugCounter::registerCLOptions();
  });
}

const llvm::cl::Option* FindOption(llvm::StringRef name) {
  RegisterOptions();
  return llvm::cl::getRegisteredOptions().lookup(name);
}

const std::map<std::string, std::string>& OfferedPasses() {
  static const auto& offered = *[] {
    // The registry of passes cannot be walked, but each of them is an option.
    RegisterOptions();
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

  // These restack call sites, put lines or names into the IR, print it, or run
  // any pass.
  static constexpr llvm::StringLiteral kPrefixes[] = {
      "acc-",
      "composite-",
      "convert-gpu-to-",
      "ensure-debug-info-",
      "generate-runtime-verification",
      "gpu-",
      "inline",
      "print-ir",
      "transform-"};
  const llvm::StringRef name = pass.getArgument();
  return llvm::any_of(
      kPrefixes, [&](llvm::StringRef each) { return name.starts_with(each); });
}

absl::Status CheckNotDenied(llvm::StringRef pass, bool has_files) {
  const char* why = WhyDenied(pass, has_files);
  if (why == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the pass '", pass.str(), "' is not available: ", why));
}

absl::Status CheckPass(llvm::StringRef pass, bool has_files) {
  if (FindPass(pass) != nullptr) return CheckNotDenied(pass, has_files);
  pass = pass.take_front(100);
  if (FindOption(pass) != nullptr) {
    return absl::InvalidArgumentError("'" + pass.str() +
                                      "' is a flag, and not a pass");
  }
  const std::optional<std::string> similar = FindSimilar(pass);
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no pass or flag '", pass.str(), "'; ",
      similar
          ? absl::StrCat("the nearest ", FindPass(*similar) ? "pass" : "flag",
                         " is '", *similar, "', and ")
          : "",
      "`canon passes` lists the passes"));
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
    ListOptions(*FindPass(name), pass);
    page.Count(pass);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
