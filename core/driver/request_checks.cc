#include "core/driver/request_checks.h"

#include <string>

#include "absl/strings/str_cat.h"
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

}  // namespace

absl::Status CheckOptions(const v1::CanonicalizeRequest& request) {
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

  if (!v1::CheckRewrites_IsValid(request.config().check_rewrites()))
    return absl::InvalidArgumentError(
        "check-rewrites must be warn, error or skip");
  if (request.has_reduction() &&
      (!v1::ReductionKind_IsValid(request.reduction().kind()) ||
       request.reduction().first() < 0 || request.reduction().count() < 0))
    return absl::InvalidArgumentError(
        "a reduction needs a known kind, and no negative number");
  if (request.has_reduction() &&
      (!request.flags().empty() || request.input_options().has_stand_ins() ||
       !request.trace_options().has_enabled() ||
       request.trace_options().enabled() ||
       output.locations() == v1::LOCATIONS_FUSED))
    return absl::InvalidArgumentError(
        "a reduction needs tracing off, and goes with no flags, stand-ins or "
        "fused locations");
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

  return absl::OkStatus();
}

// MLIR's own canonicalizer runs when there are flags, and it gets its options
// from the pipeline's text.
absl::Status CheckFitsFlags(const v1::CanonicalizeRequest& request) {
  constexpr size_t kMaxFlagBytes = size_t{64} << 10;
  size_t bytes = 0;
  for (const std::string& flag : request.flags()) bytes += flag.size() + 1;
  if (bytes > kMaxFlagBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the flags may have at most ", kMaxFlagBytes, " bytes"));
  }
  v1::Config rest = request.config();
  if (llvm::any_of(request.flags(),
                   [](llvm::StringRef each) {
                     return each.starts_with(kCrashReproducer);
                   }) &&
      (!rest.disable_patterns().empty() || rest.has_stop_after_step() ||
       rest.strict() ||
       rest.check_rewrites() != v1::CHECK_REWRITES_UNSPECIFIED ||
       !request.transform_scripts().empty() ||
       request.output_options().locations() == v1::LOCATIONS_FUSED)) {
    return absl::InvalidArgumentError(
        "a crash reproducer runs in mlir-opt, so it cannot go with an option "
        "that only canond has");
  }
  rest.clear_disable_patterns();
  rest.clear_stop_after_step();
  rest.clear_strict();
  rest.clear_check_rewrites();
  if (request.pass_pipeline().empty() && rest.max_iterations() == 0)
    rest.clear_max_iterations();
  if (rest.ByteSizeLong() == 0 && request.pdl_patterns().empty())
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "with the flag '", request.flags(0),
      "' MLIR's own canonicalizer runs, which takes ",
      request.pdl_patterns().empty() ? "its options only from the pipeline"
                                     : "no PDL patterns"));
}

// MLIR's canonicalizer would pass over a name of ours in silence.
absl::Status CheckMlirTakes(const v1::CanonicalizeRequest& request,
                            const PipelineElement& pass,
                            CompilerInstance& compiler) {
  const auto refuse = [&](const std::string& what) {
    return absl::InvalidArgumentError(
        absl::StrCat("with the flag '", request.flags(0),
                     "' MLIR's own canonicalizer runs, which ", what));
  };
  CANON_ASSIGN_OR_RETURN(const v1::Config own, ParsePassOptions(pass.options));
  if (own.has_fold() || own.has_cse_constants() ||
      own.cse_between_iterations() || own.has_stop_after_step() ||
      own.strict() || own.check_rewrites() != v1::CHECK_REWRITES_UNSPECIFIED)
    return refuse("does not take '" + pass.options + "'");
  for (const std::string& entry : llvm::concat<const std::string>(
           own.enable_patterns(), own.disable_patterns())) {
    v1::ListPatternsRequest selection;
    selection.add_filter(entry);
    const absl::StatusOr<v1::ListPatternsResponse> selected =
        compiler.catalog().List(selection);
    if (!selected.ok() ||
        llvm::none_of(selected->patterns(), [&](const v1::Pattern& each) {
          return each.full_name() == entry ||
                 llvm::is_contained(each.labels(), entry);
        })) {
      return refuse(
          "knows patterns only by their full names and labels, and not as '" +
          entry + "'; the flag --disable-patterns takes every name");
    }
  }
  return absl::OkStatus();
}

}  // namespace canon
