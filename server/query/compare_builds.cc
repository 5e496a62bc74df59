#include "server/query/compare_builds.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/query/diff_runs.h"
#include "core/query/pattern_changes.h"
#include "core/query/run_pairs.h"
#include "core/trace/step_names.h"
#include "llvm/ADT/STLExtras.h"
#include "support/status_macros.h"

namespace canon {
namespace {

using DiffSide = v1::DiffRunsResponse::Side;

absl::StatusOr<std::vector<v1::RunInfo>> ListBuild(RunSearch& search,
                                                   const v1::RunFilter& filter,
                                                   const char* name) {
  std::vector<v1::RunInfo> runs;
  CANON_RETURN_IF_ERROR(search.ForEachOfBuild(
      filter, Store::Detail::kInfo, [&](Store::Listed& run) {
        // A build may have very many runs, so only what pairs them is kept.
        delete run.info.release_summary();
        delete run.info.release_config();
        for (const auto& [key, value] : filter.labels())
          run.info.mutable_labels()->erase(key);
        runs.push_back(std::move(run.info));
      }));
  if (!runs.empty()) return runs;
  return absl::NotFoundError(absl::StrCat("no stored run is in the ", name));
}

std::string NameOfStep(const v1::Step& step) {
  return StepName(step.kind(), step.pattern(), step.root().name());
}

// This is one run of a file, as far as a comparison needs it.
struct ComparedRun {
  Build build;
  const DiffSide& diff;
  const index::Outline& outline;
};

bool NamesPass(const v1::RunInfo& run, const v1::Step& step) {
  const std::string_view pipeline = run.pass_pipeline();
  return (pipeline.empty() ? kCanonicalizePass : pipeline)
             .find(OutermostPass(step.pass())) != std::string_view::npos;
}

int64_t CountSteps(const index::Outline& outline, const std::string& name) {
  int64_t steps = 0;
  for (const index::StepClass& each : outline.classes()) {
    if (StepName(each.kind(), each.pattern(), each.op()) == name)
      steps += each.steps();
  }
  return steps;
}

void Describe(const v1::RunInfo& run, v1::FileDifference::Side& side) {
  side.set_run_id(run.run_id());
  side.set_outcome(run.outcome());
}

class Comparison {
 public:
  Comparison(RunSearch& search, RunIndexes& indexes,
             const Interruption& interruption)
      : search_(search), indexes_(indexes), interruption_(interruption) {}

  // Adds up what the patterns did in one build's runs of the common files.
  absl::Status Tally(const v1::RunFilter& filter, Build build,
                     const std::vector<RunPair>& pairs) {
    absl::flat_hash_map<absl::string_view, size_t> pair_of;
    for (const auto& [index, pair] : llvm::enumerate(pairs)) {
      if (pair.base != nullptr && pair.next != nullptr)
        pair_of[(build == Build::kBase ? pair.base : pair.next)->run_id()] =
            index;
    }
    return search_.ForEachOfBuild(
        filter, Store::Detail::kUsage, [&](const Store::Listed& run) {
          if (const auto pair = pair_of.find(run.info.run_id());
              pair != pair_of.end())
            changes_.Add(build, pair->second, run.usage);
        });
  }

  const PatternChanges& changes() const { return changes_; }

  // Returns nothing if both runs have the same output and outcome.
  absl::StatusOr<std::optional<v1::FileDifference>> Compare(RunPair pair) {
    v1::FileDifference file;
    file.set_file((pair.next != nullptr ? pair.next : pair.base)->input_name());
    if (pair.base != nullptr) Describe(*pair.base, *file.mutable_base());
    if (pair.next != nullptr) Describe(*pair.next, *file.mutable_new_());
    if (pair.base == nullptr || pair.next == nullptr) {
      file.set_difference(file.has_base() ? v1::DIFFERENCE_ONLY_IN_BASE
                                          : v1::DIFFERENCE_ONLY_IN_NEW);
      return file;
    }
    const bool same_outcome = pair.base->outcome() == pair.next->outcome();
    if (same_outcome && !pair.base->output_digest().empty() &&
        pair.base->output_digest() == pair.next->output_digest())
      return std::nullopt;
    CANON_ASSIGN_OR_RETURN(const std::unique_ptr<IndexedRun> base,
                           indexes_.Open(pair.base->run_id(), interruption_));
    CANON_ASSIGN_OR_RETURN(const std::unique_ptr<IndexedRun> next,
                           indexes_.Open(pair.next->run_id(), interruption_));
    const v1::DiffRunsResponse diff = DiffRuns(*base, *next);
    Explain(diff, {Build::kBase, diff.first(), base->ReadOutline()},
            {Build::kNew, diff.second(), next->ReadOutline()}, file);
    CANON_RETURN_IF_ERROR(base->status());
    CANON_RETURN_IF_ERROR(next->status());
    if (same_outcome && diff.same_output()) return std::nullopt;
    return file;
  }

 private:
  void Explain(const v1::DiffRunsResponse& diff, const ComparedRun& base,
               const ComparedRun& next, v1::FileDifference& file) {
    file.set_common_steps(diff.common_steps());
    if (base.diff.has_next_step())
      *file.mutable_base()->mutable_next_step() = base.diff.next_step();
    if (next.diff.has_next_step())
      *file.mutable_new_()->mutable_next_step() = next.diff.next_step();
    if (!diff.same_input()) {
      file.set_difference(v1::DIFFERENCE_INPUT);
    } else if (!base.diff.has_next_step() && !next.diff.has_next_step()) {
      file.set_difference(v1::DIFFERENCE_RESULT);
    } else {
      file.set_difference(v1::DIFFERENCE_STEP);
      const bool is_new = Evidence(next, base) > Evidence(base, next);
      file.set_pattern(NameOfStep((is_new ? next : base).diff.next_step()));
    }
  }

  // One run takes a step that the other leaves out, and the other goes on with
  // whatever comes next. This ranks the signs that `own` took the first kind.
  std::array<bool, 6> Evidence(const ComparedRun& own,
                               const ComparedRun& other) {
    if (!own.diff.has_next_step()) return {};
    const v1::Step& step = own.diff.next_step();
    record::PatternUse use;
    use.set_name(NameOfStep(step));
    use.set_op(step.root().name());
    const bool is_disabled =
        IsPatternOrFold(step.kind()) &&
        llvm::any_of(other.diff.run().config().disable_patterns(),
                     [&](const std::string& entry) {
                       return search_.QueryFor(entry).Selects(use);
                     });
    const int64_t other_steps = CountSteps(other.outline, use.name());
    return {is_disabled || (NamesPass(own.diff.run(), step) &&
                            !NamesPass(other.diff.run(), step)),
            step.kind() == v1::STEP_KIND_PATTERN &&
                !changes_.WasTried(other.build, use.name()),
            changes_.HasStep(own.build, use.name()) &&
                !changes_.HasStep(other.build, use.name()),
            other_steps == 0,
            other_steps < CountSteps(own.outline, use.name()),
            true};
  }

  RunSearch& search_;
  RunIndexes& indexes_;
  const Interruption& interruption_;
  PatternChanges changes_;
};

}  // namespace

absl::StatusOr<v1::CompareBuildsResponse> CompareBuilds(
    RunSearch& search, RunIndexes& indexes, const Interruption& interruption,
    const v1::CompareBuildsRequest& request, Page page) {
  CANON_ASSIGN_OR_RETURN(const std::vector<v1::RunInfo> base,
                         ListBuild(search, request.base(), "base build"));
  CANON_ASSIGN_OR_RETURN(const std::vector<v1::RunInfo> next,
                         ListBuild(search, request.new_(), "new build"));
  const std::vector<RunPair> pairs = PairRuns(base, next);
  Comparison comparison(search, indexes, interruption);
  CANON_RETURN_IF_ERROR(comparison.Tally(request.base(), Build::kBase, pairs));
  CANON_RETURN_IF_ERROR(comparison.Tally(request.new_(), Build::kNew, pairs));

  v1::CompareBuildsResponse response;
  if (page.start() == 0) {
    response.set_common_files(std::ssize(base) + std::ssize(next) -
                              std::ssize(pairs));
    comparison.changes().WriteTo(response);
  }
  for (int64_t at = page.start(); at < std::ssize(pairs) && page.Admits(at);
       ++at) {
    CANON_RETURN_IF_ERROR(interruption());
    CANON_ASSIGN_OR_RETURN(std::optional<v1::FileDifference> file,
                           comparison.Compare(pairs[at]));
    if (file) page.Count(*response.add_files() = *std::move(file));
  }
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
