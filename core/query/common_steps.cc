#include "core/query/common_steps.h"

#include <algorithm>

#include "core/trace/step_names.h"

namespace canon {

int CountCommonSteps(const RunReader& first, const RunReader& second,
                     bool same_input) {
  const auto have_one_name = [&](uint32_t a, uint32_t b) {
    return OpName(first, a) == OpName(second, b);
  };
  const auto agree = [&](const record::Step& a, const record::Step& b) {
    return StepName(first, a) == StepName(second, b) &&
           (same_input ? a.root() == b.root()
                       : have_one_name(a.root(), b.root())) &&
           std::ranges::equal(a.created(), b.created(), have_one_name);
  };
  const int64_t steps = std::min(first.steps_size(), second.steps_size());
  int common = 0;
  while (common < steps &&
         agree(*first.step(common + 1), *second.step(common + 1)))
    ++common;
  return common;
}

}  // namespace canon
