#include "core/config.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/ir/input_name.h"
#include "llvm/ADT/STLExtras.h"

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

}  // namespace

absl::StatusOr<RewriteOptions> ResolveOptions(
    const v1::CanonicalizeRequest& request) {
  const v1::Config& config = request.config();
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
  options.locations =
      EmitsLocations(output) && output.locations() != v1::LOCATIONS_FUSED
          ? LocationPolicy::kUpstream
          : LocationPolicy::kUnfused;
  CANON_ASSIGN_OR_RETURN(options.region_simplify,
                         ResolveLevel(config.region_simplify()));
  options.filter.enabled = Selection(Entries(config.enable_patterns()));
  options.filter.disabled = Selection(Entries(config.disable_patterns()));
  return options;
}

absl::Status CheckFilters(const v1::Config& config, const Catalog& catalog) {
  CANON_RETURN_IF_ERROR(catalog.Check("enable-patterns",
                                      Entries(config.enable_patterns()),
                                      Catalog::Folds::kRefused));
  return catalog.Check("disable-patterns", Entries(config.disable_patterns()),
                       Catalog::Folds::kAllowed);
}

}  // namespace canon
