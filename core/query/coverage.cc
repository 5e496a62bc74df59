#include "core/query/coverage.h"

#include "core/patterns/filter.h"
#include "core/trace/step_names.h"

namespace canon {
namespace {

std::string DialectOfOp(const std::string& op) {
  return op.substr(0, op.find('.'));
}

}  // namespace

void CoverageTally::Add(const v1::RunInfo& run, const record::Usage& usage) {
  ++runs_;
  // Only our own canonicalize counts its iterations.
  has_canonicalize_ |= run.summary().iterations() > 0;
  for (const record::PatternUse& use : usage.patterns()) {
    has_canonicalize_ |= use.pass() == kCanonicalizePass;
    if (use.name().starts_with(kFoldPrefix)) continue;
    Counts& counts =
        counts_[{use.pass(), use.is_for_every_op() ? "" : DialectOfOp(use.op()),
                 use.name()}];
    counts.steps += use.steps();
    // A pattern may have been tried on several ops of its dialect.
    if (use.was_tried() && std::exchange(counts.last_tried_in, runs_) != runs_)
      ++counts.tried_runs;
  }
}

std::vector<v1::PatternCoverage> CoverageTally::Finish(const Catalog& catalog) {
  for (const auto& [name, uses] : catalog.uses_by_name()) {
    if (!has_canonicalize_) break;
    for (const Catalog::Use& use : uses)
      counts_[{std::string(kCanonicalizePass), DialectOfOp(use.op), name}];
  }
  std::vector<v1::PatternCoverage> patterns;
  for (const auto& [key, counts] : counts_) {
    v1::PatternCoverage& pattern = patterns.emplace_back();
    pattern.set_pass(std::get<0>(key));
    pattern.set_dialect(std::get<1>(key));
    pattern.set_pattern(std::get<2>(key));
    pattern.set_steps(counts.steps);
    pattern.set_tried_runs(counts.tried_runs);
    pattern.set_coverage(counts.steps > 0        ? v1::COVERAGE_FIRED
                         : counts.tried_runs > 0 ? v1::COVERAGE_ONLY_TRIED
                                                 : v1::COVERAGE_NEVER_TRIED);
  }
  return patterns;
}

}  // namespace canon
