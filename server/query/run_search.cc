#include "server/query/run_search.h"

#include <algorithm>
#include <vector>

#include "core/query/reruns.h"
#include "llvm/ADT/STLExtras.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int64_t kRunsAtOnce = 250;

bool HasFired(const PatternQuery& pattern, const record::Usage& usage) {
  return pattern.empty() ||
         llvm::any_of(usage.patterns(), [&](const record::PatternUse& use) {
           return use.steps() > 0 && pattern.Selects(use);
         });
}

}  // namespace

absl::Status RunSearch::Scan(const v1::RunFilter& filter, int64_t sequence,
                             int64_t at_once, Store::Detail detail,
                             absl::FunctionRef<bool(Store::Listed&)> visit) {
  do {
    CANON_RETURN_IF_ERROR(interruption_());
    CANON_ASSIGN_OR_RETURN(std::vector<Store::Listed> runs,
                           store_.List(filter, sequence, at_once, detail));
    if (!llvm::all_of(runs, visit) || std::ssize(runs) < at_once) break;
    sequence = runs.back().sequence - 1;
  } while (sequence > 0);
  return absl::OkStatus();
}

absl::Status RunSearch::CheckPattern(const std::string& entry) {
  if (entry.empty()) return absl::OkStatus();
  const absl::Status known =
      catalog().Check("pattern", entry, Catalog::Folds::kAllowed);
  if (known.ok()) return absl::OkStatus();
  // The catalog lacks the patterns of other passes, and of other builds.
  const PatternQuery pattern = QueryFor(entry);
  bool is_stored = false;
  CANON_RETURN_IF_ERROR(
      Scan(v1::RunFilter(), /*sequence=*/0, kRunsAtOnce, Store::Detail::kUsage,
           [&](const Store::Listed& run) {
             is_stored = llvm::any_of(run.usage.patterns(),
                                      [&](const record::PatternUse& use) {
                                        return pattern.Selects(use);
                                      });
             return !is_stored;
           }));
  return is_stored ? absl::OkStatus() : known;
}

absl::StatusOr<v1::ListRunsResponse> RunSearch::List(
    const v1::RunFilter& filter, Page page) {
  if (page.start() == 0) CANON_RETURN_IF_ERROR(CheckPattern(filter.pattern()));
  const PatternQuery pattern = QueryFor(filter.pattern());
  v1::ListRunsResponse response;
  CANON_RETURN_IF_ERROR(
      Scan(filter, page.start(),
           pattern.empty() ? page.max_items() + 1 : kRunsAtOnce,
           pattern.empty() ? Store::Detail::kInfo : Store::Detail::kUsage,
           [&](const Store::Listed& run) {
             if (!HasFired(pattern, run.usage)) return true;
             if (!page.Admits(run.sequence)) return false;
             page.Count(*response.add_runs() = run.info);
             return true;
           }));
  response.set_next_page_token(page.next_token());
  return response;
}

absl::Status RunSearch::ForEachOfBuild(
    const v1::RunFilter& filter, Store::Detail detail,
    absl::FunctionRef<void(Store::Listed&)> visit) {
  CANON_RETURN_IF_ERROR(CheckPattern(filter.pattern()));
  const PatternQuery pattern = QueryFor(filter.pattern());
  // A run replaces an earlier one even if it ends otherwise.
  v1::RunFilter any_outcome = filter;
  any_outcome.clear_outcome();
  Reruns reruns;
  return Scan(any_outcome, /*sequence=*/0, kRunsAtOnce,
              pattern.empty() ? detail : Store::Detail::kUsage,
              [&](Store::Listed& run) {
                if (!reruns.IsReplaced(run.info) &&
                    HasFired(pattern, run.usage) &&
                    (filter.outcome() == v1::OUTCOME_UNSPECIFIED ||
                     filter.outcome() == run.info.outcome()))
                  visit(run);
                return true;
              });
}

}  // namespace canon
