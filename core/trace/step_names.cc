#include "core/trace/step_names.h"

#include "core/patterns/filter.h"
#include "core/trace/record_access.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "proto/messages/enum_words.h"

namespace canon {

std::string StepName(v1::StepKind kind, const std::string& pattern,
                     const std::string& op) {
  switch (kind) {
    case v1::STEP_KIND_PATTERN:
    case v1::STEP_KIND_PASS:
      return pattern;
    case v1::STEP_KIND_FOLD:
      return kFoldPrefix.str() + op;
    default:
      return ToWord(kind);
  }
}

std::string StepName(const RunReader& run, const record::Step& step) {
  return StepName(step.kind(), *run.string(step.pattern_name()),
                  OpName(run, step.root()));
}

std::map<std::string, int64_t> CountPatterns(const record::Run& run) {
  // Steps are first counted by the index of their name, as there are far more
  // steps than names.
  llvm::SmallDenseMap<std::pair<int, uint32_t>,
                      std::pair<const record::Step*, int64_t>, 16>
      tally;
  for (const record::Step& step : run.steps()) {
    const bool is_fold = step.kind() == v1::STEP_KIND_FOLD;
    if (!IsPatternOrFold(step.kind()) || step.rolled_back()) continue;
    auto& [example, count] =
        tally[{step.kind(),
               is_fold ? OpAt(run, step.root()).name() : step.pattern_name()}];
    example = &step;
    ++count;
  }
  std::map<std::string, int64_t> counts;
  for (const auto& [example, count] : llvm::make_second_range(tally))
    counts[StepName(RecordReader(run), *example)] += count;
  return counts;
}

}  // namespace canon
