#include "core/query/lists.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/query/describe.h"
#include "core/query/target.h"
#include "core/trace/origin_graph.h"

namespace canon {
namespace {

// As messages, this many ops take about 100 MB.
constexpr int64_t kMaxOpsOfStepOnPage = 250'000;

constexpr int kOffsetShift = 32;

bool Touches(const IndexedRun& run, const record::Step& step,
             const Target& target) {
  const auto is_there = [&](OpId op) {
    return target.Matches(
        run, *run.op(run.op(op)->is_input() ? op : FirstOriginOf(run, op)));
  };
  return is_there(step.root()) || std::ranges::any_of(step.erased(), is_there);
}

// Returns for each class whether its steps may pass, or nothing if all may.
std::vector<bool> SelectClasses(const IndexedRun& run,
                                const v1::StepFilter& filter,
                                const PatternQuery& pattern) {
  const bool has_kind = filter.kind() != v1::STEP_KIND_UNSPECIFIED;
  std::vector<bool> selected;
  if (!has_kind && filter.op().empty() && pattern.empty()) return selected;
  const index::Outline outline = run.ReadOutline();
  for (const index::StepClass& each : outline.classes()) {
    selected.push_back((!has_kind || filter.kind() == each.kind()) &&
                       (filter.op().empty() || filter.op() == each.op()) &&
                       (pattern.empty() || pattern.Selects(each)));
  }
  return selected;
}

}  // namespace

v1::GetRunResponse AboutRun(const IndexedRun& run) {
  record::Run about = run.ReadAbout();
  v1::GetRunResponse response;
  *response.mutable_run() = run.info();
  response.mutable_diagnostics()->Swap(about.mutable_diagnostics());
  response.mutable_recoveries()->Swap(about.mutable_recoveries());
  response.mutable_profile()->Swap(about.mutable_profile());
  response.mutable_pass_profile()->Swap(about.mutable_pass_profile());
  return response;
}

v1::ListStepsResponse ListSteps(const IndexedRun& run,
                                const v1::StepFilter& filter,
                                const PatternQuery& pattern, Page page,
                                const Snapshots& snapshots) {
  const Target target(filter.location());
  const std::vector<bool> classes = SelectClasses(run, filter, pattern);
  v1::ListStepsResponse response;
  if (page.start() == 0)
    *response.mutable_recoveries() = run.ReadAbout().recoveries();
  const int64_t start = page.start() % (int64_t{1} << kOffsetShift) + 1;
  const int64_t first = std::max<int64_t>(start, filter.number());
  run.Scan(run.root().classes(), first, [&](uint64_t key, uint32_t own_class) {
    const auto number = static_cast<int64_t>(key);
    if (filter.number() != 0 && filter.number() != number) return false;
    if ((!classes.empty() && !classes[own_class]) ||
        (!filter.location().empty() &&
         !Touches(run, *run.step(number), target)))
      return true;
    if (!page.Admits(number - 1)) return false;
    const int64_t first_op = number == start ? page.start() >> kOffsetShift : 0;
    page.Count(*response.add_steps() = DescribeStep(
                   run, number, snapshots, first_op, kMaxOpsOfStepOnPage));
    const int64_t end_op = first_op + kMaxOpsOfStepOnPage;
    if (std::cmp_less_equal(CountOps(*run.step(number)), end_op)) return true;
    response.set_last_step_continues(true);
    page.EndBefore((end_op << kOffsetShift) + number - 1);
    return false;
  });
  response.set_next_page_token(page.next_token());
  return response;
}

v1::ListFusionsResponse ListFusions(const IndexedRun& run, Page page) {
  v1::ListFusionsResponse response;
  run.Scan(run.root().fusions(), page.start(), [&](uint64_t at, OpId op) {
    if (!page.Admits(static_cast<int64_t>(at))) return false;
    page.Count(*response.add_fusions() = DescribeFusion(run, op));
    return true;
  });
  response.set_next_page_token(page.next_token());
  return response;
}

}  // namespace canon
