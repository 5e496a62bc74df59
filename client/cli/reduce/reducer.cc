#include "client/cli/reduce/reducer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/format/text.h"
#include "client/cli/reduce/pass_list.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

class Reducer {
 public:
  Reducer(const Sender& send, const Interestingness& is_interesting,
          std::ostream& progress)
      : send_(send), is_interesting_(is_interesting), progress_(progress) {}

  absl::StatusOr<Reduced> Run(const v1::CanonicalizeRequest& original) {
    best_.request = original;
    // From here on, a location is a line of the text at hand.
    CANON_ASSIGN_OR_RETURN(const bool is_printable,
                           TryEdit(v1::REDUCTION_KIND_UNSPECIFIED, 0, 0));
    if (!is_printable)
      return absl::InvalidArgumentError(
          "the module no longer goes wrong once it is printed and read again, "
          "so it cannot be reduced");
    CANON_RETURN_IF_ERROR(
        Shrink(v1::REDUCTION_KIND_WEIGHTS_TO_SPLATS, /*finest=*/false)
            .status());
    CANON_RETURN_IF_ERROR(Focus());
    CANON_RETURN_IF_ERROR(ShrinkPipeline());
    CANON_RETURN_IF_ERROR(Focus());
    CANON_RETURN_IF_ERROR(ShrinkModule());
    CANON_RETURN_IF_ERROR(ShrinkPipeline());
    CANON_RETURN_IF_ERROR(ShrinkModule());
    CANON_RETURN_IF_ERROR(Redact());
    CANON_RETURN_IF_ERROR(RequireRegisteredDialects());
    return std::move(best_);
  }

 private:
  absl::StatusOr<bool> Try(v1::CanonicalizeRequest candidate) {
    const size_t hash = std::hash<std::string>()(candidate.pass_pipeline() +
                                                 '\0' + candidate.input());
    if (!tried_.insert(hash).second) return false;
    ++best_.tries;
    CANON_ASSIGN_OR_RETURN(std::optional<Symptom> symptom,
                           is_interesting_(candidate));
    if (!symptom) return false;
    best_.request = std::move(candidate);
    best_.symptom = *std::move(symptom);
    return true;
  }

  absl::StatusOr<v1::CanonicalizeResponse> Edit(v1::ReductionKind kind,
                                                int first, int count) const {
    v1::CanonicalizeRequest request;
    request.set_input(best_.request.input());
    request.mutable_input_options()->set_allow_unregistered_dialects(
        best_.request.input_options().allow_unregistered_dialects());
    request.mutable_trace_options()->set_enabled(false);
    request.set_bypass_cache(true);
    request.mutable_reduction()->set_kind(kind);
    request.mutable_reduction()->set_first(first);
    request.mutable_reduction()->set_count(count);
    CANON_ASSIGN_OR_RETURN(v1::CanonicalizeResponse response, send_(request));
    if (!response.has_reduction())
      return absl::UnimplementedError(
          "the server is too old to reduce a module");
    return response;
  }

  absl::StatusOr<bool> TryEdit(v1::ReductionKind kind, int first, int count) {
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse edited,
                           Edit(kind, first, count));
    if (edited.outcome() != v1::OUTCOME_OK) return false;
    v1::CanonicalizeRequest candidate = best_.request;
    candidate.set_input(edited.output());
    CANON_ASSIGN_OR_RETURN(const bool is_kept, Try(std::move(candidate)));
    if (is_kept &&
        std::exchange(best_.ops, edited.reduction().ops()) != best_.ops)
      Report();
    return is_kept;
  }

  absl::StatusOr<int> CountSites(v1::ReductionKind kind) const {
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse counted,
                           Edit(kind, 0, 0));
    return counted.reduction().sites();
  }

  void Report() {
    progress_ << "canon: " << Count(best_.ops, "op")
              << (Passes().size() > 1
                      ? absl::StrCat(" and ", Passes().size(), " passes")
                      : "")
              << " after try " << best_.tries << "\n";
  }

  PassList Passes() const {
    return SplitPipeline(best_.request.pass_pipeline());
  }

  // The op that went wrong is known, so most of a module goes in a few tries.
  absl::Status Focus() {
    for (int distance = 1; distance <= 64 && best_.symptom.line > 0;
         distance *= 2) {
      CANON_ASSIGN_OR_RETURN(
          const bool is_kept,
          TryEdit(v1::REDUCTION_KIND_FOCUS, best_.symptom.line, distance));
      if (is_kept) break;
    }
    return absl::OkStatus();
  }

  // Tries to edit all sites, and then ever shorter runs of them. Going from the
  // last to the first keeps the numbers of those that are yet to come.
  absl::StatusOr<bool> Shrink(v1::ReductionKind kind, bool finest = true) {
    bool has_shrunk = false;
    CANON_ASSIGN_OR_RETURN(int sites, CountSites(kind));
    for (int run = kind == v1::REDUCTION_KIND_BRANCHES ? 1 : sites;
         run > 0 && sites > 0;
         run = run == 1 || !finest ? 0 : std::min((run + 1) / 2, sites)) {
      for (int end = sites; end > 0; end -= run) {
        CANON_ASSIGN_OR_RETURN(
            const bool is_kept,
            TryEdit(kind, std::max(end - run, 0), std::min(run, end)));
        has_shrunk |= is_kept;
      }
      CANON_ASSIGN_OR_RETURN(sites, CountSites(kind));
    }
    return has_shrunk;
  }

  absl::Status ShrinkModule() {
    for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
      for (const v1::ReductionKind kind :
           {v1::REDUCTION_KIND_BODIES, v1::REDUCTION_KIND_OPS,
            v1::REDUCTION_KIND_ATTRIBUTES, v1::REDUCTION_KIND_RESULTS,
            v1::REDUCTION_KIND_REGIONS, v1::REDUCTION_KIND_BRANCHES,
            v1::REDUCTION_KIND_BYPASS, v1::REDUCTION_KIND_ARGUMENTS}) {
        CANON_ASSIGN_OR_RETURN(const bool is_smaller, Shrink(kind));
        has_shrunk |= is_smaller;
      }
    }
    return absl::OkStatus();
  }

  // Gives the first passes' output to the others.
  absl::StatusOr<bool> TryStartingAt(const PassList& passes, ptrdiff_t first) {
    v1::CanonicalizeRequest candidate = best_.request;
    candidate.set_pass_pipeline(
        JoinPipeline({passes.begin(), passes.begin() + first}));
    candidate.clear_output_options();
    candidate.mutable_config()->clear_check_rewrites();
    const absl::StatusOr<v1::CanonicalizeResponse> response = send_(candidate);
    if (!response.ok() || response->outcome() != v1::OUTCOME_OK ||
        !response->recoveries().empty())
      return false;
    candidate = best_.request;
    candidate.set_input(response->output());
    candidate.set_pass_pipeline(
        JoinPipeline({passes.begin() + first, passes.end()}));
    return Try(std::move(candidate));
  }

  absl::Status ShrinkPipeline() {
    const size_t before = Passes().size();
    for (ptrdiff_t pass = std::ssize(Passes()) - 1;
         pass >= 0 && Passes().size() > 1; --pass) {
      PassList passes = Passes();
      passes.erase(passes.begin() + pass);
      v1::CanonicalizeRequest candidate = best_.request;
      candidate.set_pass_pipeline(JoinPipeline(passes));
      CANON_RETURN_IF_ERROR(Try(std::move(candidate)).status());
    }
    for (ptrdiff_t first = std::ssize(Passes()) - 1; first > 0; --first) {
      CANON_ASSIGN_OR_RETURN(const bool is_kept,
                             TryStartingAt(Passes(), first));
      if (is_kept) break;
    }
    if (Passes().size() == before) return absl::OkStatus();
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse counted,
                           Edit(v1::REDUCTION_KIND_UNSPECIFIED, 0, 0));
    best_.ops = counted.reduction().ops();
    Report();
    return absl::OkStatus();
  }

  absl::Status Redact() {
    CANON_RETURN_IF_ERROR(
        Shrink(v1::REDUCTION_KIND_WEIGHTS_TO_SPLATS).status());
    for (const auto& [kind, what] :
         {std::pair(v1::REDUCTION_KIND_WEIGHTS_TO_FILLER, "weights"),
          std::pair(v1::REDUCTION_KIND_SYMBOLS, "names of symbols"),
          std::pair(v1::REDUCTION_KIND_STRINGS, "strings"),
          std::pair(v1::REDUCTION_KIND_ATTRIBUTES, "discardable attributes")}) {
      CANON_RETURN_IF_ERROR(Shrink(kind).status());
      CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse all,
                             Edit(kind, 0, INT32_MAX));
      if (all.output() != best_.request.input()) best_.kept.emplace_back(what);
    }
    return absl::OkStatus();
  }

  absl::Status RequireRegisteredDialects() {
    if (!best_.request.input_options().allow_unregistered_dialects())
      return absl::OkStatus();
    v1::CanonicalizeRequest candidate = best_.request;
    candidate.mutable_input_options()->clear_allow_unregistered_dialects();
    tried_.clear();  // The text is the same.
    return Try(std::move(candidate)).status();
  }

  const Sender& send_;
  const Interestingness& is_interesting_;
  std::ostream& progress_;
  Reduced best_;
  // No candidate is tried twice, so the search ends.
  std::set<size_t> tried_;
};

}  // namespace

absl::StatusOr<Reduced> ReduceRequest(const v1::CanonicalizeRequest& original,
                                      const Sender& send,
                                      const Interestingness& is_interesting,
                                      std::ostream& progress) {
  return Reducer(send, is_interesting, progress).Run(original);
}

}  // namespace canon::cli
