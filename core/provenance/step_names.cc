#include "core/provenance/step_names.h"

#include "base/enum_words.h"
#include "core/patterns/filter.h"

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
  std::map<std::string, int64_t> counts;
  for (const record::Step& step : run.steps()) {
    if (step.kind() == v1::STEP_KIND_PATTERN ||
        step.kind() == v1::STEP_KIND_FOLD) {
      ++counts[StepName(run, step)];
    }
  }
  return counts;
}

}  // namespace canon
