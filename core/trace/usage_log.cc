#include "core/trace/usage_log.h"

#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
#include "core/trace/record_access.h"
#include "core/trace/step_names.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace canon {
namespace {

// The names' addresses outlive the patterns, and are quicker to hash than their
// text. The sum does not depend on the order of the table.
size_t HashOfSet(const mlir::FrozenRewritePatternSet& patterns) {
  size_t sum = 0;
  for (const auto& [op, list] : patterns.getOpSpecificNativePatterns()) {
    for (const mlir::Pattern* each : list)
      sum += llvm::hash_combine(op, each->getDebugName().begin());
  }
  for (const mlir::Pattern& each : patterns.getMatchAnyOpNativePatterns())
    sum += llvm::hash_value(each.getDebugName().begin());
  return sum;
}

// Counts the steps of patterns and folders by the indices of three names: the
// pass, the pattern, and the root op. A fold has no pattern.
auto TallySteps(const record::Run& run) {
  llvm::SmallDenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, int64_t, 32>
      tally;
  for (const record::Step& step : run.steps()) {
    if (IsPatternOrFold(step.kind()) && !step.rolled_back())
      ++tally[{step.pass_name(), step.pattern_name(),
               OpAt(run, step.root()).name()}];
  }
  return tally;
}

std::set<std::string> NameOtherSteps(const record::Run& run) {
  llvm::SmallDenseSet<std::pair<int, uint32_t>, 16> seen;
  std::set<std::string> names;
  for (const record::Step& step : run.steps()) {
    if (!IsPatternOrFold(step.kind()) &&
        seen.insert({step.kind(), step.pattern_name()}).second)
      names.insert(StepName(RecordReader(run), step));
  }
  return names;
}

}  // namespace

UsageLog::Use& UsageLog::Note(llvm::StringRef pass, const PatternInfo& pattern,
                              llvm::StringRef op) {
  const std::tuple<std::string_view, std::string_view, std::string_view> key = {
      InnermostPass(pass), pattern.name, pattern.is_for_every_op ? "" : op};
  auto use = uses_.find(key);
  if (use == uses_.end()) use = uses_.emplace(key, Use{pattern}).first;
  return use->second;
}

Verdict UsageLog::BeforePass(const PassRun&) {
  tried_.clear();
  return Verdict::kProceed;
}

void UsageLog::OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                          DescribePattern describe, llvm::StringRef pass) {
  tried_.clear();
  // The catalog has the patterns of canonicalize.
  if (InnermostPass(pass) == kCanonicalizePass ||
      !known_sets_.insert(llvm::hash_combine(pass, HashOfSet(patterns))).second)
    return;
  for (const auto& [op, list] : patterns.getOpSpecificNativePatterns()) {
    for (const mlir::Pattern* each : list)
      Note(pass, describe(*each), op.getStringRef());
  }
  for (const mlir::Pattern& each : patterns.getMatchAnyOpNativePatterns())
    Note(pass, describe(each), /*op=*/"");
}

Verdict UsageLog::BeforeAttempt(const Attempt& attempt) {
  if (attempt.key.kind != StepKind::kPattern) return Verdict::kProceed;
  const mlir::OperationName op = attempt.op->getName();
  if (tried_.insert({attempt.pattern, op}).second)
    Note(attempt.pass, *attempt.pattern, op.getStringRef()).was_tried = true;
  return Verdict::kProceed;
}

void UsageLog::MergeFrom(UsageLog& other) {
  uses_.merge(other.uses_);
  for (const auto& [key, use] : other.uses_)
    uses_.at(key).was_tried |= use.was_tried;
}

record::Usage UsageLog::Report(const record::Run& run) const {
  std::map<Key, int64_t> steps;
  for (const auto& [names, count] : TallySteps(run)) {
    const auto& [pass, pattern, op] = names;
    steps[{std::string(InnermostPass(StringAt(run, pass))),
           pattern == 0 ? kFoldPrefix.str() + StringAt(run, op)
                        : StringAt(run, pattern),
           StringAt(run, op)}] += count;
  }

  record::Usage usage;
  const auto add = [&usage](const Key& key) -> record::PatternUse& {
    record::PatternUse& use = *usage.add_patterns();
    use.set_pass(std::get<0>(key));
    use.set_name(std::get<1>(key));
    use.set_op(ToUtf8(std::get<2>(key)));
    return use;
  };
  for (const auto& [key, noted] : uses_) {
    if (steps.contains(key)) continue;
    record::PatternUse& use = add(key);
    use.set_is_for_every_op(noted.pattern.is_for_every_op);
    use.set_was_tried(noted.was_tried);
  }
  for (const auto& [key, count] : steps) {
    record::PatternUse& use = add(key);
    use.set_was_tried(true);
    use.set_steps(count);
    auto noted = uses_.find(key);
    if (noted == uses_.end())
      noted = uses_.find(Key(std::get<0>(key), std::get<1>(key), ""));
    if (noted == uses_.end()) continue;
    const PatternInfo& pattern = noted->second.pattern;
    use.set_is_for_every_op(pattern.is_for_every_op);
    use.set_full_name(pattern.full_name);
    use.mutable_labels()->Add(pattern.labels.begin(), pattern.labels.end());
    use.set_dialect(pattern.dialect);
  }
  for (const std::string& name : NameOtherSteps(run))
    usage.add_other_steps(name);
  *usage.mutable_profile() = run.profile();
  *usage.mutable_pass_profile() = run.pass_profile();
  return usage;
}

}  // namespace canon
