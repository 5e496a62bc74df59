#include "core/trace/step_names.h"

#include "core/patterns/filter.h"
#include "core/trace/record_access.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "proto/messages/enum_words.h"

namespace canon {

std::string StepName(const record::Run& run, const record::Step& step) {
  switch (step.kind()) {
    case v1::STEP_KIND_PATTERN:
    case v1::STEP_KIND_PASS:
      return StringAt(run, step.pattern_name());
    case v1::STEP_KIND_FOLD:
      return kFoldPrefix.str() + OpName(run, step.root());
    default:
      return ToWord(step.kind());
  }
}

std::map<std::string, int64_t> CountPatterns(const record::Run& run) {
  // Steps are first counted by the index of their name, as there are far more
  // steps than names.
  llvm::SmallDenseMap<std::pair<int, uint32_t>,
                      std::pair<const record::Step*, int64_t>, 16>
      tally;
  for (const record::Step& step : run.steps()) {
    const bool is_fold = step.kind() == v1::STEP_KIND_FOLD;
    if ((!is_fold && step.kind() != v1::STEP_KIND_PATTERN) ||
        step.rolled_back())
      continue;
    auto& [example, count] =
        tally[{step.kind(),
               is_fold ? OpAt(run, step.root()).name() : step.pattern_name()}];
    example = &step;
    ++count;
  }
  std::map<std::string, int64_t> counts;
  for (const auto& [example, count] : llvm::make_second_range(tally))
    counts[StepName(run, *example)] += count;
  return counts;
}

}  // namespace canon
