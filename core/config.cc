#include "core/config.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/passes/passes.h"
#include "llvm/ADT/STLExtras.h"
#include "proto/messages/pass_options.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::Status CheckNotNegative(const char* option, int64_t value) {
  if (value >= 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(option, " must be 0 or more, not ", value));
}

absl::Status CheckLabels(const v1::CanonicalizeRequest& request) {
  constexpr size_t kMaxLabels = 32;
  constexpr size_t kMaxLabelBytes = 1024;
  const bool fit =
      request.labels().size() <= kMaxLabels &&
      llvm::all_of(request.labels(), [](const auto& label) {
        return !label.first.empty() &&
               label.first.size() + label.second.size() <= kMaxLabelBytes;
      });
  if (fit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a run takes at most ", kMaxLabels, " labels of ",
                   kMaxLabelBytes, " bytes, each with a key"));
}

absl::StatusOr<int64_t> ResolveLimit(const char* option, int64_t value) {
  if (value >= -1) return value == -1 ? kNoLimit : value;
  return absl::InvalidArgumentError(absl::StrCat(
      option, " must be 0 or more, or -1 for no limit, not ", value));
}

absl::StatusOr<RegionSimplify> ResolveLevel(v1::RegionSimplify level) {
  switch (level) {
    case v1::REGION_SIMPLIFY_DISABLED:
      return RegionSimplify::kDisabled;
    case v1::REGION_SIMPLIFY_UNSPECIFIED:
    case v1::REGION_SIMPLIFY_NORMAL:
      return RegionSimplify::kNormal;
    case v1::REGION_SIMPLIFY_AGGRESSIVE:
      return RegionSimplify::kAggressive;
    default:
      return absl::InvalidArgumentError(
          absl::StrCat("region-simplify has no level ", level));
  }
}

std::vector<std::string> Entries(
    const google::protobuf::RepeatedPtrField<std::string>& field) {
  return {field.begin(), field.end()};
}

absl::StatusOr<RewriteOptions> ResolveRewrite(const v1::Config& config) {
  RewriteOptions options;
  if (config.has_max_iterations()) {
    CANON_ASSIGN_OR_RETURN(
        options.max_iterations,
        ResolveLimit("max-iterations", config.max_iterations()));
  }
  if (config.has_max_num_rewrites()) {
    CANON_ASSIGN_OR_RETURN(
        options.max_num_rewrites,
        ResolveLimit("max-num-rewrites", config.max_num_rewrites()));
  }
  if (config.has_stop_after_step()) {
    CANON_ASSIGN_OR_RETURN(
        options.stop_after_step,
        ResolveLimit("stop-after-step", config.stop_after_step()));
  }
  if (config.has_top_down()) options.top_down = config.top_down();
  if (config.has_fold()) options.fold = config.fold();
  if (config.has_cse_constants()) {
    options.cse_constants = config.cse_constants();
  }
  options.cse_between_iterations = config.cse_between_iterations();
  CANON_ASSIGN_OR_RETURN(options.region_simplify,
                         ResolveLevel(config.region_simplify()));
  options.filter.enabled = Selection(Entries(config.enable_patterns()));
  options.filter.disabled = Selection(Entries(config.disable_patterns()));
  return options;
}

// Gives each canonicalize its options, and `whole` those that hold for all.
absl::Status ResolveStages(Pipeline& pipeline, Stage& whole) {
  const v1::Config base = whole.config;
  return pipeline.ForEachPass([&](Stage& pass) -> absl::Status {
    if (!pass.is_canonicalize()) return absl::OkStatus();
    CANON_ASSIGN_OR_RETURN(const v1::Config own,
                           ParsePassOptions(pass.options));
    pass.config = base;
    pass.config.MergeFrom(own);
    CANON_ASSIGN_OR_RETURN(pass.rewrite, ResolveRewrite(pass.config));
    pass.rewrite.locations = whole.rewrite.locations;
    whole.config.set_strict(whole.config.strict() || own.strict());
    whole.rewrite.stop_after_step =
        std::min(whole.rewrite.stop_after_step, pass.rewrite.stop_after_step);
    return absl::OkStatus();
  });
}

// The entries that must be in the catalog. A request's own patterns are not,
// and their text is not parsed here.
std::vector<std::string> CatalogEntries(
    const google::protobuf::RepeatedPtrField<std::string>& field,
    const v1::CanonicalizeRequest& request) {
  std::vector<std::string> entries = Entries(field);
  std::erase_if(entries, [&](const std::string& entry) {
    return !entry.empty() &&
           llvm::any_of(
               request.pdl_patterns(), [&](const v1::Attachment& module) {
                 return llvm::StringRef(module.contents()).contains(entry);
               });
  });
  return entries;
}

}  // namespace

absl::StatusOr<Settings> ResolveSettings(
    const v1::CanonicalizeRequest& request) {
  const v1::OutputOptions& output = request.output_options();
  CANON_RETURN_IF_ERROR(CheckNotNegative(
      "elide-elementsattrs-if-larger", output.elide_elementsattrs_if_larger()));
  CANON_RETURN_IF_ERROR(
      CheckNotNegative("elide-resource-strings-if-larger",
                       output.elide_resource_strings_if_larger()));
  CANON_RETURN_IF_ERROR(
      CheckNotNegative("first-step", request.trace_options().first_step()));
  CANON_RETURN_IF_ERROR(CheckLabels(request));
  if (!v1::Locations_IsValid(output.locations())) {
    return absl::InvalidArgumentError("locations must be upstream or fused");
  }

  if (!v1::VerifyDiagnostics_IsValid(
          request.input_options().verify_diagnostics())) {
    return absl::InvalidArgumentError(
        "verify-diagnostics must be all or only-expected");
  }
  if (!request.transform_scripts().empty() &&
      !llvm::StringRef(request.pass_pipeline())
           .contains("transform-interpreter")) {
    return absl::InvalidArgumentError(
        "a transform script needs the pass transform-interpreter to run it");
  }
  const bool canonicalizes =
      request.pass_pipeline().empty()
          ? !request.config().has_max_iterations() ||
                request.config().max_iterations() != 0
          : llvm::StringRef(request.pass_pipeline()).contains(kCanonicalize);
  if (!request.pdl_patterns().empty() && !canonicalizes) {
    return absl::InvalidArgumentError(
        "PDL patterns need the pass canonicalize to apply them");
  }

  Settings settings = {
      .whole = {.name = kCanonicalize, .config = request.config()},
      .pipeline = std::nullopt,
      .uses_locations = UsesLocations(request)};
  CANON_ASSIGN_OR_RETURN(settings.whole.rewrite,
                         ResolveRewrite(request.config()));
  settings.whole.rewrite.locations =
      settings.uses_locations && output.locations() != v1::LOCATIONS_FUSED
          ? LocationPolicy::kUpstream
          : LocationPolicy::kUnfused;
  if (!request.pass_pipeline().empty()) {
    CANON_ASSIGN_OR_RETURN(settings.pipeline,
                           ParsePipeline(request.pass_pipeline()));
    CANON_RETURN_IF_ERROR(ResolveStages(*settings.pipeline, settings.whole));
  }
  return settings;
}

absl::Status CheckRequest(const v1::CanonicalizeRequest& request,
                          llvm::function_ref<const Catalog&()> catalog) {
  const auto check = [&](const Stage& pass) -> absl::Status {
    if (!pass.is_canonicalize()) return CheckPass(pass.name);
    const auto enabled = CatalogEntries(pass.config.enable_patterns(), request);
    const auto disabled =
        CatalogEntries(pass.config.disable_patterns(), request);
    if (enabled.empty() && disabled.empty()) return absl::OkStatus();
    CANON_RETURN_IF_ERROR(
        catalog().Check("enable-patterns", enabled, Catalog::Folds::kRefused));
    return catalog().Check("disable-patterns", disabled,
                           Catalog::Folds::kAllowed);
  };
  CANON_ASSIGN_OR_RETURN(Settings settings, ResolveSettings(request));
  return settings.pipeline ? settings.pipeline->ForEachPass(check)
                           : check(settings.whole);
}

}  // namespace canon
