#include "core/driver/job.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/request_checks.h"
#include "core/ir/find.h"
#include "core/ir/input_name.h"
#include "core/passes/flags.h"
#include "core/passes/passes.h"
#include "llvm/ADT/STLExtras.h"
#include "mlir/Support/ToolUtilities.h"
#include "proto/messages/arguments.h"
#include "proto/messages/pass_options.h"
#include "support/status_macros.h"

namespace canon {
namespace {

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
  options.test_convergence = config.test_convergence();
  CANON_ASSIGN_OR_RETURN(options.region_simplify,
                         ResolveLevel(config.region_simplify()));
  options.filter.enabled = Selection(Entries(config.enable_patterns()));
  options.filter.disabled = Selection(Entries(config.disable_patterns()));
  return options;
}

absl::StatusOr<std::optional<Pipeline>> ResolvePipeline(
    const v1::CanonicalizeRequest& request) {
  if (!request.pass_pipeline().empty())
    return ParsePipeline(request.pass_pipeline());
  if (request.flags().empty()) return std::nullopt;
  if (!request.config().has_max_iterations())
    return ParsePipeline(kCanonicalize);
  return Pipeline{.root = {.name = "builtin.module", .is_nested = true},
                  .nests_implicitly = true};
}

std::vector<std::string> CommandLine(const v1::CanonicalizeRequest& request,
                                     const Pipeline& pipeline) {
  std::vector<std::string> arguments = ToArguments(request);
  // The hooks watch one thread.
  arguments.emplace_back("--mlir-disable-threading");
  if (!pipeline.nests_implicitly) {
    arguments.push_back("--pass-pipeline=" + request.pass_pipeline());
  } else if (llvm::any_of(pipeline.root.elements,
                          std::mem_fn(&PipelineElement::is_nested))) {
    arguments.push_back("--pass-pipeline=builtin.module(" +
                        request.pass_pipeline() + ")");
  } else {
    for (const PipelineElement& pass : pipeline.root.elements)
      arguments.push_back("--" + pass.name +
                          (pass.options.empty() ? "" : "=" + pass.options));
  }
  return arguments;
}

// Gives each canonicalize its options. Three of those hold for the whole job
// once any pass has them: they go into the last three arguments.
absl::Status ResolvePasses(Pipeline& pipeline, const v1::Config& shared,
                           RewriteOptions& whole, bool& is_strict,
                           v1::CheckRewrites& check_rewrites) {
  for (PipelineElement* pass : PassesOf(pipeline.root)) {
    if (!pass->is_canonicalize()) continue;
    CANON_ASSIGN_OR_RETURN(const v1::Config own,
                           ParsePassOptions(pass->options));
    v1::Config config = shared;
    config.MergeFrom(own);
    CANON_ASSIGN_OR_RETURN(pass->rewrite, ResolveRewrite(config));
    pass->rewrite.locations = whole.locations;
    whole.stop_after_step =
        std::min(whole.stop_after_step, pass->rewrite.stop_after_step);
    is_strict |= own.strict();
    check_rewrites = std::max(check_rewrites, own.check_rewrites());
  }
  return absl::OkStatus();
}

Job::Output ResolveOutput(const v1::OutputOptions& options) {
  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo(options.print_debuginfo())
      .useLocalScope(options.print_local_scope())
      .printGenericOpForm(options.print_op_generic());
  if (options.has_elide_elementsattrs_if_larger()) {
    flags.elideLargeElementsAttrs(options.elide_elementsattrs_if_larger());
  }
  if (options.has_elide_resource_strings_if_larger()) {
    flags.elideLargeResourceString(options.elide_resource_strings_if_larger());
  }
  return {.format = {.is_bytecode = options.emit_bytecode(), .printing = flags},
          .split_marker = options.has_split_marker()
                              ? options.split_marker()
                              : mlir::kDefaultSplitMarker,
          .fuse_locations = options.locations() == v1::LOCATIONS_FUSED};
}

Job::Trace ResolveTrace(const v1::TraceOptions& options) {
  const bool enabled = !options.has_enabled() || options.enabled();
  return {
      .enabled = enabled,
      .diffs = enabled && options.include_diffs(),
      .ir = enabled && options.include_ir(),
      .profile_patterns = options.profile_patterns(),
      .in_response = {.fusions = !options.omit_fusions(),
                      .steps = options.include_steps() ||
                               options.include_diffs() || options.include_ir(),
                      .first_step = std::max(options.first_step(), 1)}};
}

std::vector<Attachment> Borrow(
    const google::protobuf::RepeatedPtrField<v1::Attachment>& field) {
  std::vector<Attachment> attachments;
  for (const v1::Attachment& each : field) {
    attachments.push_back({each.name(), each.contents()});
  }
  return attachments;
}

std::map<std::string, llvm::StringRef> Borrow(
    const google::protobuf::RepeatedPtrField<v1::File>& field) {
  std::map<std::string, llvm::StringRef> files;
  for (const v1::File& each : field) files[each.path()] = each.contents();
  return files;
}

// Returns the entries that must be in the catalog. A job's own patterns are not
// there, and their text is not parsed here.
std::vector<std::string> CatalogEntries(const Selection& selection,
                                        llvm::ArrayRef<Attachment> patterns) {
  std::vector<std::string> entries = selection.entries();
  std::erase_if(entries, [&](const std::string& entry) {
    return !entry.empty() &&
           llvm::any_of(patterns, [&](const Attachment& each) {
             return llvm::StringRef(each.contents).contains(entry);
           });
  });
  return entries;
}

}  // namespace

absl::StatusOr<Job> Job::From(const v1::CanonicalizeRequest& request,
                              Naming naming, int max_nesting) {
  CANON_RETURN_IF_ERROR(CheckOptions(request));
  CANON_ASSIGN_OR_RETURN(RewriteOptions rewrite,
                         ResolveRewrite(request.config()));
  CANON_ASSIGN_OR_RETURN(std::optional<Pipeline> pipeline,
                         ResolvePipeline(request));
  std::vector<std::string> arguments;
  if (!request.flags().empty()) {
    CANON_RETURN_IF_ERROR(CheckFitsFlags(request));
    arguments = CommandLine(request, *pipeline);
  }
  Output output = ResolveOutput(request.output_options());
  const bool uses_locations = !arguments.empty() ||
                              output.format.has_locations() ||
                              (pipeline && MayReadLocations(*pipeline));
  if (!uses_locations || output.fuse_locations) {
    rewrite.locations = LocationPolicy::kUnfused;
  }
  bool is_strict = request.config().strict();
  v1::CheckRewrites check_rewrites = request.config().check_rewrites();
  if (pipeline) {
    CANON_RETURN_IF_ERROR(ResolvePasses(*pipeline, request.config(), rewrite,
                                        is_strict, check_rewrites));
  }

  // A diagnostic quotes the input for a location that spells out its name.
  const bool is_anonymous =
      naming == Naming::kAnonymous ||
      (naming == Naming::kAnonymousIfNameIsUnused && !uses_locations &&
       Find(request.input(), '"' + InputName(request) + '"') ==
           llvm::StringRef::npos);
  const std::string name = is_anonymous ? kAnonymousInput : InputName(request);
  const v1::InputOptions& input = request.input_options();
  return Job{.request = request,
             .is_anonymous = is_anonymous,
             .input = {.bytes = request.input(),
                       .name = name,
                       .location_name = uses_locations ? name : kAnonymousInput,
                       .split_marker = input.split_marker(),
                       .allow_unregistered_dialects =
                           input.allow_unregistered_dialects(),
                       .verify_diagnostics = input.verify_diagnostics(),
                       .max_nesting = max_nesting,
                       .has_stand_ins = input.has_stand_ins()},
             .pipeline = std::move(pipeline),
             .rewrite = std::move(rewrite),
             .is_strict = is_strict,
             .check_rewrites = check_rewrites,
             .reduction = request.has_reduction()
                              ? std::optional(request.reduction())
                              : std::nullopt,
             .transform_scripts = Borrow(request.transform_scripts()),
             .pdl_patterns = Borrow(request.pdl_patterns()),
             .files = Borrow(request.files()),
             .output = std::move(output),
             .trace = ResolveTrace(request.trace_options()),
             .arguments = std::move(arguments)};
}

bool Job::NeedsOwnProcess() const {
  // Passes print ops, and quote them in strings, under the process's flags.
  return !arguments.empty() || !files.empty() ||
         (MayUseGlobals() &&
          !ToPrintingArguments(request.output_options()).empty());
}

bool Job::HasFlag(llvm::StringRef prefix) const {
  return llvm::any_of(arguments, [&](llvm::StringRef each) {
    return each.starts_with(prefix);
  });
}

bool Job::WantsCrashReproducer() const { return HasFlag(kCrashReproducer); }

absl::Status Job::CheckNames(CompilerInstance& compiler) const {
  for (const std::string& flag : request.flags())
    CANON_RETURN_IF_ERROR(CheckFlag(flag, !files.empty()));
  // The request's own list may name the patterns of any pass, which the catalog
  // lacks. The transformer warns of an entry that has no effect.
  const bool has_other_passes = pipeline && HasOtherPasses(*pipeline);
  const auto check_filter = [&](const Filter& filter) -> absl::Status {
    const auto enabled = CatalogEntries(filter.enabled, pdl_patterns);
    auto disabled = CatalogEntries(filter.disabled, pdl_patterns);
    std::erase_if(disabled, [&](const std::string& entry) {
      return has_other_passes &&
             llvm::is_contained(rewrite.filter.disabled.entries(), entry);
    });
    // The catalog is slow to build.
    if (enabled.empty() && disabled.empty()) return absl::OkStatus();
    CANON_RETURN_IF_ERROR(compiler.catalog().Check("enable-patterns", enabled,
                                                   Catalog::Folds::kRefused));
    return compiler.catalog().Check("disable-patterns", disabled,
                                    Catalog::Folds::kAllowed);
  };
  if (!pipeline) return check_filter(rewrite.filter);
  for (const PipelineElement* pass : PassesOf(pipeline->root)) {
    CANON_RETURN_IF_ERROR(pass->is_canonicalize()
                              ? check_filter(pass->rewrite.filter)
                              : CheckPass(pass->name, !files.empty()));
    if (pass->is_canonicalize() && !arguments.empty())
      CANON_RETURN_IF_ERROR(CheckMlirTakes(request, *pass, compiler));
  }
  return absl::OkStatus();
}

std::string InputName(const v1::CanonicalizeRequest& request) {
  return request.input_name().empty() ? kStandardInputName
                                      : request.input_name();
}

}  // namespace canon
